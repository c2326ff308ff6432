package dev.quiver.tracing.internal;

import dev.quiver.internal.diagnostics.Words;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.stream.Stream;

/** How the tracers name files, and speak. */
final class Output {
    private Output() {}

    /**
     * Creates {@code quiver-PID} with that suffix, or else {@code quiver-PID-2} and so on. Nothing is overwritten: a
     * program can have many traced allocators, and in a container every run has the same process id.
     *
     * @param besides the suffixes of files that are to go with it, whose names must be free too
     */
    static Path createFile(Path directory, String suffix, String... besides) throws IOException {
        if (!Files.isDirectory(directory)) {
            Files.createDirectories(directory);
        }
        for (int number = 1; ; number++) {
            String stem = "quiver-" + ProcessHandle.current().pid() + (number == 1 ? "" : "-" + number);
            try {
                if (Stream.of(besides)
                        .noneMatch(other -> Files.exists(directory.resolve(stem + other), LinkOption.NOFOLLOW_LINKS))) {
                    return Files.createFile(directory.resolve(stem + suffix));
                }
            } catch (FileAlreadyExistsException e) {
                // Try the next number.
            }
        }
    }

    static void say(String message) {
        System.err.println("quiver: " + Words.printable(message));
    }
}
