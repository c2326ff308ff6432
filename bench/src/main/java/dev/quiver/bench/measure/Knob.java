package dev.quiver.bench.measure;

import static java.util.stream.Collectors.joining;

import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.text.Units;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a flag can set: how it is typed, checked, shown and handed to a fork. Knobs with the same key are the
 * same knob, whatever their help and bounds.
 */
public record Knob<T>(
        String flag, Column column, String paramLabel, String help, Pattern separator, Function<String, T> parser) {
    /** The comma of 10,000 starts no new value; that of 100,200 does, as no list is likely to hold a 000. */
    private static final Pattern COMMA = Pattern.compile(",(?!0\\d\\d\\b)");

    /** The flag {@code --batch-size} gives the key {@code batchSize} and the label "Batch size". */
    public static <T> Knob<T> of(String flag, String paramLabel, Unit unit, Function<String, T> parser) {
        String name = flag.substring(2);
        String key = Pattern.compile("-(.)")
                .matcher(name)
                .replaceAll(dash -> dash.group(1).toUpperCase(Locale.ROOT));
        String label = Character.toUpperCase(name.charAt(0)) + name.substring(1).replace('-', ' ');
        return new Knob<>(flag, Column.key(key, label, unit), paramLabel, "", COMMA, parser);
    }

    public static Knob<Integer> count(String flag, int least, int most) {
        return of(flag, "N", Unit.COUNT, text -> (int) within(flag, whole(flag, text), least, most));
    }

    public static Knob<Long> size(String flag, long least, long most) {
        return of(flag, "SIZE", Unit.BYTES, text -> within(flag, Units.parseBytes(flag, text), least, most));
    }

    public static Knob<Duration> time(String flag) {
        return of(flag, "TIME", Unit.TEXT, text -> Units.parseTime(flag, text));
    }

    /** One of the constants, in any letter case, and with or without its dashes. */
    public static <E extends Enum<E>> Knob<E> choice(String flag, Class<E> type) {
        return of(
                flag,
                "NAME",
                Unit.TEXT,
                text -> Stream.of(type.getEnumConstants())
                        .filter(constant ->
                                constant.name().replace("_", "").equalsIgnoreCase(text.replaceAll("[-_]", "")))
                        .findFirst()
                        .orElseThrow(() -> bad(
                                flag,
                                text,
                                Stream.of(type.getEnumConstants())
                                        .map(Knob::text)
                                        .collect(joining(", ", "one of ", "")))));
    }

    /** Text of one form, in lower case and without spaces. */
    public static Knob<String> matching(String flag, String paramLabel, String regex, String expected) {
        return of(flag, paramLabel, Unit.TEXT, text -> {
            String plain = text.toLowerCase(Locale.ROOT).replace(" ", "");
            if (!plain.matches(regex)) {
                throw bad(flag, text, expected);
            }
            return plain;
        });
    }

    /** Reads a whole number, perhaps with its thousands set apart. */
    public static long whole(String flag, String text) {
        if (!text.matches("-?(\\d{1,18}|\\d{1,3}([,_]\\d{3}){1,5})")) {
            throw new BadInputException(flag + " is '" + text + "', which is not a whole number such as 10000.");
        }
        return Long.parseLong(text.replaceAll("[,_]", ""));
    }

    public static long within(String flag, long value, long least, long most) {
        if (value < least || value > most) {
            throw new BadInputException(String.format(
                    Locale.ROOT,
                    "%s is %,d, but must be at %s %,d.",
                    flag,
                    value,
                    value < least ? "least" : "most",
                    value < least ? least : most));
        }
        return value;
    }

    public static BadInputException bad(String flag, String text, String expected) {
        return new BadInputException(flag + " is '" + text + "', but must be " + expected + ".");
    }

    /** A value as users type it, and as a fork is told it. */
    public static String text(Object value) {
        if (value instanceof Enum<?> constant) {
            return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
        return value instanceof Duration time ? time.toMillis() + "ms" : value.toString();
    }

    public Knob<T> help(String text) {
        return new Knob<>(flag, column, paramLabel, text, separator, parser);
    }

    /** With another name in JSON and in tables than its flag gives. */
    public Knob<T> named(String key, String label) {
        return new Knob<>(flag, Column.key(key, label, column.unit()), paramLabel, help, separator, parser);
    }

    /** For values that may hold any comma, so that a list is given by repeating the flag. */
    public Knob<T> whole() {
        return splitAt("(?!)");
    }

    Knob<T> splitAt(String regex) {
        return new Knob<>(flag, column, paramLabel, help, Pattern.compile(regex), parser);
    }

    /** With another spelling, which {@code usual} turns into one that is understood. */
    public Knob<T> reading(UnaryOperator<String> usual) {
        return new Knob<>(flag, column, paramLabel, help, separator, parser.compose(usual));
    }

    public T parse(String typed) {
        return parser.apply(typed.strip());
    }

    Stream<T> parseList(String typed) {
        return separator
                .splitAsStream(typed)
                .filter(text -> !text.isBlank() || text.equals(typed))
                .map(this::parse);
    }

    /** The name in JSON, and of the JMH parameter. */
    public String key() {
        return column.key();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Knob<?> knob && knob.key().equals(key());
    }

    @Override
    public int hashCode() {
        return key().hashCode();
    }
}
