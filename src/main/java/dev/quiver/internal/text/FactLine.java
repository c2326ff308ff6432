package dev.quiver.internal.text;

import java.util.regex.Pattern;

/** The one form in which a child process answers Quiver's commands, on its stdout or in a file. */
public final class FactLine {
    public static final String PREFIX = "# quiver ";

    /** Its groups are the kind, the key and the value. */
    public static final Pattern PATTERN = Pattern.compile(PREFIX + "(fact|metric) ([\\w.]+): ([^\r\n]*)");

    private FactLine() {}

    /** With the text's first line. */
    public static String of(String key, String text) {
        return PREFIX + "fact " + key + ": " + text.lines().findFirst().orElse("");
    }

    public static String of(String metric, double value) {
        return PREFIX + "metric " + metric + ": " + value;
    }
}
