package dev.quiver.bench.report;

import static dev.quiver.internal.diagnostics.Words.UNPRINTABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps users' text harmless in terminals and shells. */
public final class Text {
    private static final Pattern SHELL_SAFE = Pattern.compile("[\\w@%+=:,./-]+");

    /** Enough of a message to tell the cause. */
    private static final int REASON_CHARS = 160;

    private Text() {}

    /** The start of what another library's exception says. */
    public static String firstLine(Throwable e) {
        String line = Objects.toString(e.getMessage(), e.getClass().getSimpleName())
                .lines()
                .findFirst()
                .orElse("");
        return line.substring(0, Math.min(line.length(), REASON_CHARS));
    }

    /** The words as a POSIX shell must be given them, on one printable line. */
    public static String shell(List<String> words) {
        return words.stream()
                .map(word -> SHELL_SAFE.matcher(word).matches() ? word : quoted(word))
                .collect(Collectors.joining(" "));
    }

    /** Not every shell has $'...', so printf makes what cannot be printed. The shell would drop a line feed at its end. */
    private static String quoted(String word) {
        if (!UNPRINTABLE.matcher(word).find()) {
            return "'" + word.replace("'", "'\\''") + "'";
        }
        if (word.endsWith("\n")) {
            return quoted(word.substring(0, word.length() - 1)) + "$'\\n'";
        }
        String escaped = UNPRINTABLE.matcher(word.replace("\\", "\\\\")).replaceAll(match -> {
            StringBuilder octal = new StringBuilder();
            for (byte part : match.group().getBytes(UTF_8)) {
                octal.append(String.format("\\\\0%03o", part & 0xFF));
            }
            return octal.toString();
        });
        return "\"$(printf %b " + quoted(escaped) + ")\"";
    }

    /** A value of the input or the environment, as people see it. */
    public static String fact(String key, @Nullable Object value) {
        if (value instanceof Number number && key.toLowerCase(Locale.ROOT).endsWith("bytes")) {
            return Unit.BYTES.show(number.doubleValue());
        }
        if (value instanceof Double share && key.endsWith("Share")) {
            return Unit.SHARE.show(share);
        }
        return value instanceof Integer || value instanceof Long
                ? String.format(Locale.ROOT, "%,d", ((Number) value).longValue())
                : String.valueOf(value);
    }

    /** A sentence for a report's input and one for its environment, where it has them. */
    static List<String> facts(Report report) {
        return Stream.of(Map.entry("Input: ", report.input()), Map.entry("Environment: ", report.environment()))
                .filter(part -> !part.getValue().isEmpty())
                .map(part -> part.getValue().entrySet().stream()
                        .map(fact -> words(fact.getKey()) + " " + fact(fact.getKey(), fact.getValue()))
                        .collect(Collectors.joining(", ", part.getKey(), "")))
                .toList();
    }

    /** Turns the key {@code rowsPerBatch} into "rows per batch", and {@code memoryBytes} into "memory". */
    public static String words(String key) {
        return key.replaceAll("(?<=.)(Bytes|Share)$", "")
                .replaceAll("(?<=[a-z0-9])(?=[A-Z])", " ")
                .toLowerCase(Locale.ROOT);
    }
}
