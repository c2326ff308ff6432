package dev.quiver.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Files and programs from outside the project. Where one is absent a test is skipped, or fails in a strict run. */
public final class Outside {
    private Outside() {}

    public static Path data(String name) {
        Path path = Cli.ROOT.resolve("../shared/data").resolve(name);
        require(Files.exists(path), path.toString());
        return path;
    }

    public static Path program(String name) {
        Optional<Path> found = Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst();
        require(found.isPresent(), name);
        return found.orElseThrow();
    }

    public static void require(boolean present, String what) {
        assumeTrue(present || Boolean.getBoolean("test.strict"), what + " is absent");
        assertThat(present).as(what + " is present").isTrue();
    }
}
