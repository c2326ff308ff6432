package dev.quiver.bench.attach;

import static dev.quiver.bench.users.Server.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.quiver.bench.Cli;
import dev.quiver.bench.measure.Forks;
import dev.quiver.bench.users.Natives;
import dev.quiver.bench.users.Server;
import dev.quiver.fixtures.Processes;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Attaches to JVMs that the test has started, with only Arrow and its Netty on their class path. */
@Timeout(120)
@EnabledOnOs(OS.LINUX)
class AttachIT {
    private static final String AGENT = "-javaagent:" + Cli.ROOT.resolve("agent/target/quiver-agent.jar");

    @TempDir
    Path folder;

    private Process target;

    @AfterEach
    void stop() {
        target.destroyForcibly();
    }

    @ParameterizedTest
    @CsvSource({"Netty, false", "Netty, true", "Arena, false"})
    void explainsTheMemoryAndPutsTheLeakFirst(String allocator, boolean nettyBypassesJvm) throws Exception {
        start(
                "busy",
                allocator.equals("Netty") ? "-Dio.netty.tryReflectionSetAccessible=" + nettyBypassesJvm : AGENT,
                "-Darrow.allocation.manager.type=" + allocator);
        Path page = folder.resolve("page.html");

        JsonNode json = attach("--format=json", "--html=" + page).json();

        assertThat(json.at("/results/0/site").asText()).contains("Server.leak(Server.java:");
        assertThat(json.get("results").findValuesAsText("growing")).containsExactly("true", "false");
        assertThat(json.at("/input/allocator").asText()).isEqualTo(allocator);
        Map<String, Long> parts = parts(json);
        assertThat(parts.values().stream().mapToLong(Long::longValue).sum())
                .isEqualTo(json.at("/input/residentBytes").asLong());
        assertThat(parts.get("unexplained")).isLessThan(20L * MIB);
        assertThat(parts.get("malloc memory in use")).isBetween(1L, 40L * MIB);
        assertThat(parts.get("Java heap")).isBetween(100L * MIB, 256L * MIB);
        assertThat(parts.get("Arrow's live bytes")).isBetween(64L * MIB, 70L * MIB);
        assertThat(parts.get("imported memory")).isCloseTo(24L * MIB, within(2L * MIB));
        assertThat(parts.get("Netty's and direct buffers")).isCloseTo(48L * MIB, within(2L * MIB));
        assertThat(json.at("/tables/1/rows").toString())
                .contains("\"name\":\"call-*\",\"depth\":1,\"count\":30", "\"limitBytes\":" + 512 * MIB);
        assertThat(Files.readString(page)).contains("srcdoc=", "&lt;b&gt;old").doesNotContain("<b>old");
    }

    @Test
    @Tag("slow")
    void findsAnIdleAllocatorAgainAndAgainAndLeavesNoThread() throws Exception {
        start("idle");
        for (int visit = 0; visit < 2; visit++) {
            assertThat(attach("--for=200ms").out())
                    .containsPattern("ROOT +1 +88 MiB")
                    .contains("Nothing was allocated");
        }
        awaitNoThread();
        target.getOutputStream().close();
        assertThat(target.waitFor()).isZero();
    }

    @Test
    @Tag("slow")
    void ctrlCPrintsWhatWasSeenAndAKillEndsTheWatchToo() throws Exception {
        start("busy", "-Xlog:redefine+class+load:file=" + folder.resolve("patches"));
        Process interrupted = Cli.jarProcess("attach", target.pid(), "--for=5m").start();
        awaitPatches(1);
        assertThat(Cli.jar("attach", target.pid()).err()).contains("is being watched by another");
        interrupted.toHandle().destroy();
        assertThat(new String(interrupted.getInputStream().readAllBytes(), UTF_8))
                .contains("Server.leak", "Java heap");
        awaitPatches(2);

        Process killed = Cli.jarProcess("attach", target.pid(), "--for=5m").start();
        awaitPatches(3);
        killed.destroyForcibly();
        awaitPatches(4);
        awaitNoThread();
        assertThat(attach("--for=200ms").out()).contains("Server.leak");
    }

    @ParameterizedTest
    @CsvSource({
        "-XX:+DisableAttachMechanism, forbids attaching",
        "-XX:-EnableDynamicAgentLoading, forbids attaching",
    })
    void aJvmThatForbidsItGetsOneLine(String flag, String cause) throws Exception {
        start("idle", flag);
        refused(cause);
    }

    @Test
    @Tag("slow")
    void aJvmWithoutArrowGetsOneLine() throws Exception {
        Path program = Files.writeString(
                folder.resolve("Plain.java"),
                "class Plain { public static void main(String[] a) throws Exception {"
                        + " System.out.println(); System.in.read(); } }");
        target = Processes.java(program).start();
        target.inputReader(UTF_8).readLine();
        refused("has no Arrow allocator");
    }

    @Test
    void anotherProgramIsNotSignalled() throws Exception {
        target = new ProcessBuilder("sleep", "60").start();
        refused("is not a JVM");
        target.destroyForcibly().waitFor();
        assertThat(Cli.run("attach", target.pid()).err()).contains("does not exist");
        assertThat(Cli.run("attach", target.pid(), "--for=1h").err()).contains("from 200ms to 10m");
    }

    @Test
    void runPrintsTheSamePartsAtExit() throws Exception {
        start("idle", AGENT + "=statistics", "-Darrow.allocation.manager.type=Arena");
        target.getOutputStream().close();
        target.waitFor();
        assertThat(Files.readString(folder.resolve("err")))
                .contains("Java heap 1", "Arrow's live bytes 64 MiB", "imported memory 24 MiB", "unexplained");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            freed    | malloc memory that is free | 160 | System.trim_native_heap
            channels | JDK's per-thread buffers   | 192 | jdk.nio.maxCachedBufferSize
            mapped   | malloc memory in use       | 200 | attach --native
            """)
    void theTrueCauseComesFirstWithItsRemedy(String mode, String part, long leastMib, String remedy) throws Exception {
        startNatives(mode, "-XX:+UseShenandoahGC", "-Xmx32g");

        JsonNode json = attach("--for=200ms", "--format=json").json();

        assertThat(json.at("/conclusion/0").asText()).startsWith(part).contains(remedy);
        assertThat(parts(json).get(part)).isBetween(leastMib * MIB, (leastMib + 70) * MIB);
        assertThat(parts(json).get("unexplained"))
                .isLessThan(json.at("/input/residentBytes").asLong() * 15 / 100);
    }

    @Test
    void nativeNamesTheLineThatCalledTheLeakingLibraryEachTime() throws Exception {
        startNatives("zstd");

        for (int visit = 0; visit < 2; visit++) {
            String out = attach("--native").out();
            assertThat(out)
                    .containsPattern("malloc memory grows most at \\S*Natives.decode\\(Natives.java:\\d+\\) in Zstd");
            assertThat(out.lines().filter(line -> line.startsWith("---"))).allMatch(line -> line.length() <= 120);
        }
    }

    @Test
    void runNamesItToo() throws Exception {
        List<String> args = new ArrayList<>(List.of("run", "--native", "--"));
        args.addAll(natives("zstd", "-Dturns=50"));
        target = Cli.jarProcess(args.toArray()).redirectErrorStream(true).start();

        assertThat(new String(target.getInputStream().readAllBytes(), UTF_8))
                .containsPattern("grew at \\S*Natives.decode\\(");
        assertThat(target.waitFor()).isZero();
    }

    @Test
    @Tag("slow")
    void readersThatStayOpenAreCountedByTheLineThatOpenedThem() throws Exception {
        startNatives("readers");

        assertThat(attach("--for=2s", "--format=json").json().at("/tables/3/rows"))
                .singleElement()
                .satisfies(row -> {
                    assertThat(row.get("site").asText()).contains("Natives.open(");
                    assertThat(row.get("count").asLong()).isBetween(10L, 110L);
                });
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {"Serial", "Parallel", "G1", "Z", "Shenandoah"})
    void anAlmostFullHeapIsRefusedAndOneWithRoomIsUnharmed(String collector) throws Exception {
        startNatives("full", "-XX:+Use" + collector + "GC", "-Xmx128m", "-XX:-UseGCOverheadLimit", "-Dfree=3");
        refused("of its heap free");
        target.destroyForcibly();
        startNatives("full", "-XX:+Use" + collector + "GC", "-Xmx128m", "-XX:-UseGCOverheadLimit", "-Dfree=26");

        attach("--for=200ms");
        target.getOutputStream().close();

        assertThat(target.waitFor()).isZero();
        assertThat(folder.resolve("err")).content().doesNotContain("OutOfMemory");
    }

    private void refused(String cause) throws Exception {
        Cli run = Cli.jar("attach", target.pid());
        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.err().lines()).singleElement().asString().contains(cause);
        assertThat(target.isAlive()).isTrue();
    }

    private void startNatives(String mode, String... flags) throws IOException {
        target = new ProcessBuilder(natives(mode, flags))
                .redirectError(folder.resolve("err").toFile())
                .start();
        assertThat(target.inputReader(UTF_8).readLine()).isEqualTo("ready");
    }

    private List<String> natives(String mode, String... flags) {
        return Forks.java(
                Stream.concat(Forks.JVM_FLAGS.stream(), Stream.of(flags)).toList(),
                Natives.class,
                List.of(mode, folder.resolve("scratch").toString()));
    }

    private void start(String mode, String... flags) throws IOException {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry ->
                        new File(entry).getName().matches("test-classes|(arrow-memory-(core|netty)|netty|slf4j)-.*"))
                .collect(Collectors.joining(File.pathSeparator));
        List<String> command = new ArrayList<>(List.of(Forks.javaProgram(), "-Xmx256m", "-XX:TieredStopAtLevel=1"));
        command.addAll(Forks.JVM_FLAGS);
        command.addAll(List.of(flags));
        command.addAll(List.of("-cp", classPath, Server.class.getName(), mode));
        target = new ProcessBuilder(command)
                .redirectError(folder.resolve("err").toFile())
                .start();
        assertThat(target.inputReader(UTF_8).readLine()).isEqualTo("ready");
    }

    private Cli attach(String... flags) throws Exception {
        List<Object> args = new ArrayList<>(List.of("attach", target.pid()));
        args.addAll(List.of(flags));
        if (!String.join(" ", flags).contains("--for=")) {
            args.add("--for=2s");
        }
        Cli run = Cli.jar(args.toArray());
        assertThat(run.exitCode()).as(run.err()).isZero();
        return run;
    }

    private static Map<String, Long> parts(JsonNode json) {
        Map<String, Long> parts = new HashMap<>();
        json.at("/tables/0/rows")
                .forEach(row ->
                        parts.put(row.get("part").asText(), row.get("bytes").asLong()));
        return parts;
    }

    /** The JVM logs each time that a class is patched, or put back. */
    private void awaitPatches(int count) throws Exception {
        while (Files.readAllLines(folder.resolve("patches")).stream()
                        .filter(line -> line.contains("redefined name=org.apache.arrow.memory.BaseAllocator"))
                        .count()
                < count) {
            Thread.sleep(20);
        }
    }

    private void awaitNoThread() throws Exception {
        ProcessBuilder names = new ProcessBuilder("sh", "-c", "cat /proc/" + target.pid() + "/task/*/comm");
        while (Cli.of(names).out().lines().anyMatch("quiver-attach"::equals)) {
            Thread.sleep(20);
        }
    }
}
