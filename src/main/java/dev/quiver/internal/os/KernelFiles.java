package dev.quiver.internal.os;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/**
 * Reads the small text files of /proc and /sys. A file that cannot be read is empty.
 *
 * @param root what comes before every path: nothing on a real system, a folder in tests
 */
record KernelFiles(String root) {
    static final KernelFiles REAL = new KernelFiles("");

    /** Not through a channel, which takes a direct buffer, and the JVM's cap on those may be just what is short. */
    List<String> lines(String file) {
        try (InputStream in = new FileInputStream(root.concat(file))) {
            // Not String.lines, whose streams would lengthen every program's start.
            String text = new String(in.readAllBytes(), UTF_8);
            return text.isEmpty() ? List.of() : List.of(text.split("\n"));
        } catch (IOException e) {
            return List.of();
        }
    }

    /** The number that is all of a file; {@code otherwise} where it holds a word, such as {@code max}, or nothing. */
    long number(String file, long otherwise) {
        List<String> lines = lines(file);
        return lines.isEmpty() ? otherwise : parse(lines.get(0), otherwise);
    }

    /** The number on the line {@code name 12} or {@code name: 12 kB}; in bytes where it has a unit. */
    static long field(List<String> lines, String name, long otherwise) {
        for (String line : lines) {
            if (line.startsWith(name)
                    && line.length() > name.length()
                    && ": ".indexOf(line.charAt(name.length())) >= 0) {
                return parse(line.substring(name.length() + 1), otherwise);
            }
        }
        return otherwise;
    }

    static long parse(String value, long otherwise) {
        String text = value.strip();
        try {
            return text.endsWith(" kB") ? Long.parseLong(text, 0, text.length() - 3, 10) * 1024 : Long.parseLong(text);
        } catch (NumberFormatException e) {
            return otherwise;
        }
    }
}
