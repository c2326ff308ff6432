package dev.quiver.tracing.internal;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Pattern;

/** How the tracers name files and word what they print. */
final class Output {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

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
        System.err.println("quiver: " + printable(message));
    }

    /** Keeps the name of a thread, allocator or method from steering the terminal or breaking a line. */
    static String printable(String name) {
        return CONTROL.matcher(name).replaceAll("?");
    }

    /** {@code 1 buffer}, {@code 1,024 buffers}. */
    static String count(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }
}
