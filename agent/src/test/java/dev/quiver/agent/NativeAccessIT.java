package dev.quiver.agent;

import static dev.quiver.agent.Jars.classPath;
import static dev.quiver.agent.Jvm.AGENT;
import static dev.quiver.agent.Jvm.POOLED;
import static dev.quiver.agent.Jvm.TYPE;
import static dev.quiver.agent.Jvm.join;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Platform;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The agent beside a program's own native code, and under the JDK's policies. */
@EnabledOnOs(OS.LINUX)
class NativeAccessIT {
    private static final String WORKS = "own JNA works: 8 4";
    private static final String FALLBACK = "malloc";

    @TempDir
    Path folder;

    @Test
    void theProgramKeepsItsOwnInstalledJnaLibrary() throws Exception {
        Files.write(folder.resolve("libjnidispatch.so"), jnaLibrary());
        Jvm jvm = caller("-Djna.boot.library.path=" + folder, "-Djna.noclasspath=true", "-Djna.nounpack=true");
        assertThat(jvm.printed(POOLED, "jna.loaded=null", WORKS).err()).doesNotContain(FALLBACK);
    }

    @Test
    void anotherVersionsLibraryIsLeftAlone() throws Exception {
        String library = new String(jnaLibrary(), StandardCharsets.ISO_8859_1);
        String older = library.replaceAll("(?<=\0)\\d\\.\\d\\.\\d(?=\0)", "1.0.0");
        assertThat(older.equals(library)).as("the version is unchanged").isFalse();
        Files.writeString(folder.resolve("libjnidispatch.so"), older, StandardCharsets.ISO_8859_1);
        Jvm jvm = Jvm.probe(classPath(), "Arena", "-Djna.boot.library.path=" + folder);
        assertThat(jvm.printed(POOLED).err()).doesNotContain(FALLBACK);
    }

    @Test
    void theAgentsJnaHasPropertiesOfItsOwn() throws Exception {
        String noUnpacking = "-Ddev.quiver.jna.nounpack=true";
        assertThat(caller(noUnpacking).printed(POOLED, WORKS).err()).contains(FALLBACK);

        Files.write(folder.resolve("libjnidispatch.so"), jnaLibrary());
        Jvm jvm = caller(noUnpacking, "-Ddev.quiver.jna.boot.library.path=" + folder);
        assertThat(jvm.printed(POOLED, WORKS).err()).doesNotContain(FALLBACK);
    }

    @Test
    @EnabledForJreRange(minVersion = 24)
    void deniedNativeAccessStaysDenied() throws Exception {
        Jvm jvm = caller("--illegal-native-access=deny");
        assertThat(jvm.printed(POOLED, "own JNA failed: java.lang.IllegalCallerException")
                        .err())
                .contains(FALLBACK);
    }

    @ParameterizedTest
    @ValueSource(strings = {"--illegal-native-access=warn", "--enable-native-access=java.sql"})
    @EnabledForJreRange(minVersion = 24)
    void aUserWhoWantsWarningsGetsThem(String flag) throws Exception {
        assertThat(caller(flag).printed(POOLED, WORKS).err()).contains("WARNING: A restricted method");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Arena", "Netty"})
    @EnabledForJreRange(minVersion = 23)
    void deniedUnsafeIsNamed(String allocator) throws Exception {
        Jvm.probe(classPath(Jars.MANAGERS), allocator, "--sun-misc-unsafe-memory-access=deny")
                .stoppedWith("denies the use of sun.misc.Unsafe");
    }

    @Test
    void absentUnsafeIsNamed() throws Exception {
        Jvm.probe(classPath(), "Arena", "--limit-modules=java.instrument,java.logging,jdk.management")
                .stoppedWith("jdk.unsupported");
    }

    @Test
    void aFieldStopsBeingFinalOnlyWhereItIsSet() throws Exception {
        String classPath = join(classPath());
        Jvm.run(AGENT, TYPE + "Arena", "-cp", classPath, "program.Finals")
                .printed("private final listener", "public final chunkSize");
        Jvm.run(AGENT, TYPE + "Arena:rounding=exact:trace=stacks", "-cp", classPath, "program.Finals")
                .printed("capacity=1000", "private listener", "public chunkSize");
    }

    private static Jvm caller(String... flags) throws Exception {
        List<String> args = new ArrayList<>(List.of(flags));
        args.addAll(List.of(AGENT, TYPE + "Arena", "-cp", join(classPath("jna-")), "program.NativeCaller"));
        return Jvm.run(args.toArray(String[]::new));
    }

    private static byte[] jnaLibrary() throws Exception {
        try (InputStream in = Platform.class.getResourceAsStream(Platform.RESOURCE_PREFIX + "/libjnidispatch.so")) {
            return in.readAllBytes();
        }
    }
}
