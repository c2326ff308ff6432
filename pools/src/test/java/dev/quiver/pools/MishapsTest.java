package dev.quiver.pools;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real JVMs that run out of heap, stack or direct memory, or that read what they have freed. */
class MishapsTest {
    @ParameterizedTest
    @ValueSource(strings = {"Arena", "Direct"})
    @Tag("slow")
    void aFullHeapLosesNothing(String spec) throws Exception {
        List<String> flags = List.of("-Xmx8m", "-XX:+UseSerialGC", "-XX:-UseTLAB", "-XX:MaxDirectMemorySize=128m");
        assertThat(new Jvm(flags).run(Mishaps.FullHeap.class, spec)).contains("struck true, held 0.");
    }

    @ParameterizedTest
    @CsvSource({"Arena, 4, 1000", "Arena, 1, 1000", "Direct, 4, 200"})
    @Tag("slow")
    void anOverflowingStackLosesNothing(String name, int compilerLevel, String rounds) throws Exception {
        assertThat(new Jvm(List.of("-Xss256k", "-XX:-StackTraceInThrowable", "-XX:TieredStopAtLevel=" + compilerLevel))
                        .run(Mishaps.DeepRecursion.class, name, rounds))
                .contains("struck true, held 0.");
    }

    @Test
    void theIdleThreadOutlivesAFullHeap() throws Exception {
        assertThat(new Jvm(List.of("-Xmx16m", "-XX:+UseG1GC")).run(Mishaps.FullHeapWhileIdle.class, "Arena:idle=40ms"))
                .contains("returned")
                .doesNotContain("quiver-idle");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Arena", "Direct"})
    @EnabledOnOs(OS.LINUX)
    void aLateReadGivesZero(String name) throws Exception {
        assertThat(new Jvm(List.of()).run(Mishaps.ReadsLate.class, name + ":idle=20ms"))
                .contains("read 0");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aSmallLimitTakesLittleOfWhatUlimitCounts() throws Exception {
        // One arena, or malloc might take 64 MiB of addresses for some thread meanwhile.
        String output = new Jvm(List.of("-XX:+UseSerialGC"))
                .with(Map.of("MALLOC_ARENA_MAX", "1"))
                .run(Mishaps.Commits.class, "Arena:limit=16m");
        assertThat(output.strip()
                        .lines()
                        .reduce((first, last) -> last)
                        .orElseThrow()
                        .split(" "))
                .allSatisfy(mib -> assertThat(Long.parseLong(mib)).isBetween(2L, 24L));
    }

    @Test
    void directTrimsBeforeTheJvmWouldCollect() throws Exception {
        assertThat(new Jvm(List.of("-Xmn128m", "-XX:+UseSerialGC", "-XX:MaxDirectMemorySize=64m"))
                        .run(Mishaps.NearTheDirectCap.class))
                .contains("collections 0");
    }

    @Test
    @EnabledForJreRange(minVersion = 23)
    void theByteBufferPoolSaysThatUnsafeIsDenied() throws Exception {
        assertThat(new Jvm(List.of("--sun-misc-unsafe-memory-access=deny")).run(Mishaps.WithoutUnsafe.class))
                .contains("--sun-misc-unsafe-memory-access");
    }
}
