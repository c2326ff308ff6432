package dev.quiver.internal.diagnostics;

import dev.quiver.internal.text.Units;
import java.util.Locale;
import java.util.regex.Pattern;

/** How reports on memory word what they print. */
public final class Words {
    /** Controls, line separators, and the marks that reverse the direction of what follows. */
    public static final Pattern UNPRINTABLE =
            Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\p{Cs}\\u202a-\\u202e\\u2066-\\u2069]");

    private Words() {}

    /** One line that cannot command a terminal. */
    public static String printable(String text) {
        return UNPRINTABLE
                .matcher(text)
                .replaceAll(
                        match -> String.format("\\\\u%04x", (int) match.group().charAt(0)));
    }

    public static String quoted(String name) {
        return '"' + printable(String.valueOf(name)) + '"';
    }

    /** {@code 1 buffer}, {@code 1,024 buffers}. */
    public static String count(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }

    /** {@code 1 KiB (1024 bytes)}: the exact figure is the one in Arrow's own message. */
    public static String size(long bytes) {
        return bytes < 1024 ? bytes + " bytes" : Units.formatBytes(bytes) + " (" + bytes + " bytes)";
    }
}
