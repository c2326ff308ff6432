package dev.quiver.tracing.internal;

import dev.quiver.internal.Words;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;

/** How the tracers name files, and speak. */
final class Output {
    private Output() {}

    /**
     * Creates {@code quiver-PID} with that suffix, or else {@code quiver-PID-2} and so on. Nothing is overwritten: a
     * program can have many traced allocators, and in a container every run has the same process id.
     */
    static Path createFile(Path directory, String suffix) throws IOException {
        if (!Files.isDirectory(directory)) {
            Files.createDirectories(directory);
        }
        String stem = "quiver-" + ProcessHandle.current().pid();
        for (int number = 1; ; number++) {
            try {
                return Files.createFile(directory.resolve(stem + (number == 1 ? "" : "-" + number) + suffix));
            } catch (FileAlreadyExistsException e) {
                // Try the next number.
            }
        }
    }

    static void say(String message) {
        System.err.println("quiver: " + Words.printable(message));
    }
}
