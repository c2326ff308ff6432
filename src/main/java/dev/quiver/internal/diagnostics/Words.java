package dev.quiver.internal.diagnostics;

import dev.quiver.internal.text.Units;
import java.util.Locale;
import java.util.regex.Pattern;

/** How reports on memory word what they print. */
public final class Words {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}\\p{Cs}]");

    private Words() {}

    /** Keeps the name of a thread, allocator or method from steering the terminal or breaking a line. */
    public static String printable(String name) {
        return CONTROL.matcher(name).replaceAll("?");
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
