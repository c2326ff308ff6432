package dev.quiver.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs a copy of {@code ./quiver} in an empty checkout, with stand-ins for Maven and Java that say how they were called. */
@DisabledOnOs(OS.WINDOWS)
class ScriptTest {
    @TempDir
    Path folder;

    private Path checkout;
    private Map<String, String> locale = Map.of();

    @BeforeEach
    void makeCheckout() throws IOException {
        checkout = Files.createDirectories(folder.resolve("my checkout")).toRealPath();
        for (String path : List.of("src/main", "bench/src/main", "bench/target", "../bin")) {
            Files.createDirectories(checkout.resolve(path));
        }
        Files.createFile(checkout.resolve("pom.xml"));
        Files.createFile(checkout.resolve("bench/pom.xml"));
        executable(checkout.resolve("quiver"), Files.readString(Cli.ROOT.resolve("quiver")));
        executable(folder.resolve("bin/mvn"), "#!/bin/sh\necho built; touch bench/target/quiver.jar\n");
        executable(folder.resolve("bin/java"), "#!/bin/sh\nprintf '<%s>' \"$@\"; exit 7\n");
        Files.createSymbolicLink(folder.resolve("bin/link"), Path.of("../my checkout/quiver"));
    }

    @Test
    void buildsOnlyWhenASourceIsNewerAndPassesArgumentsThrough() throws Exception {
        Cli first = run("a b", "");
        Cli second = run();
        Files.setLastModifiedTime(
                checkout.resolve("src/main"), FileTime.from(Instant.now().plusSeconds(60)));

        assertThat(first.err()).contains("built");
        assertThat(first.out())
                .endsWith("<-jar><" + checkout + "/bench/target/quiver.jar><a b><>")
                .doesNotContain("built");
        assertThat(first.exitCode()).isEqualTo(7);
        assertThat(second.err()).isEmpty();
        assertThat(run().err()).contains("built");
    }

    @Test
    void aFailedBuildLeavesNoJarToRunLater() throws Exception {
        executable(folder.resolve("bin/mvn"), "#!/bin/sh\ntouch bench/target/quiver.jar; exit 1\n");

        assertThat(run()).returns(1, Cli::exitCode).returns("", Cli::out);
        assertThat(checkout.resolve("bench/target/quiver.jar")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource({"LC_ALL, C, C", "LANG, xx_XX.UTF-8, ''", "LANG, '', ''", "LC_TIME, xx_XX, ''"})
    @EnabledOnOs(OS.LINUX)
    void aLocaleThatKnowsOnlyAsciiIsReplaced(String variable, String value, String replaced) throws Exception {
        executable(folder.resolve("bin/java"), "#!/bin/sh\nlocale charmap; printf '<%s>' \"$@\"\n");
        locale = Map.of("LANG", "C.UTF-8");
        assertThat(run().out()).startsWith("UTF-8").doesNotContain("LC_ALL");

        locale = variable.equals("LANG") ? Map.of(variable, value) : Map.of("LANG", "C.UTF-8", variable, value);
        assertThat(run())
                .returns("", Cli::err)
                .extracting(Cli::out)
                .asString()
                .startsWith("UTF-8")
                .contains("<-Ddev.quiver.replaced.LC_ALL=" + replaced + ">");
    }

    private Cli run(String... args) throws Exception {
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(Stream.of("sh", "bin/link"), Stream.of(args))
                        .toList())
                .directory(folder.toFile());
        builder.environment().keySet().removeIf(name -> name.matches("LANG|LC_.*"));
        builder.environment().putAll(locale);
        builder.environment().put("JAVA_HOME", folder.toString());
        builder.environment().merge("PATH", folder.resolve("bin").toString(), (path, bin) -> bin + ":" + path);
        return Cli.of(builder);
    }

    private static void executable(Path file, String text) throws IOException {
        assertThat(Files.writeString(file, text).toFile().setExecutable(true)).isTrue();
    }
}
