package dev.quiver.bench.study;

import dev.quiver.bench.cli.BadInputException;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Unit;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** What the studies' options have in common. */
public final class Knobs {
    /** Splits an option's list, with or without spaces. The comma of 100,000 starts no new value. */
    public static final String COMMA = "\\s*,(?!0\\d\\d\\b)\\s*";

    public static final Column THREADS = Column.key("threads", "Threads", Unit.COUNT);

    /** Far more than any published run had, and few enough to start. */
    private static final int MOST_THREADS = 1024;

    private Knobs() {}

    /** Reads a whole number, perhaps with its thousands set apart. */
    public static final class Count implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            try {
                return Integer.valueOf(text.strip().replaceAll("[,_](?=\\d{3}(?!\\d))", ""));
            } catch (NumberFormatException e) {
                throw new TypeConversionException("'" + text + "' is not a whole number up to 2 billion");
            }
        }
    }

    public static List<Integer> threads(List<Integer> counts) {
        return within("--threads", counts, 1, MOST_THREADS);
    }

    /** Returns the values, or refuses the first that is out of range. */
    public static <T extends Number> List<T> within(String option, List<T> values, long least, long most) {
        for (T value : values) {
            if (value.longValue() < least || value.longValue() > most) {
                throw new BadInputException(String.format(
                        Locale.ROOT, "%s is %,d. Give a value from %,d to %,d.", option, value, least, most));
            }
        }
        return values;
    }

    /** The constants of an enum as rows and JMH parameters spell them. */
    public static List<String> names(Collection<? extends Enum<?>> values) {
        return values.stream()
                .map(value -> value.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .toList();
    }

    /** The constant behind one of {@link #names}. */
    public static <E extends Enum<E>> E constant(Class<E> type, String name) {
        return Enum.valueOf(type, name.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    /** Refuses a study that would fill the memory or the disk. */
    public static void checkRoom(double neededBytes, long freeBytes, String where, String options) {
        if (neededBytes > freeBytes) {
            throw new BadInputException("This study needs about " + Unit.BYTES.show(neededBytes) + " of " + where
                    + ", and " + Unit.BYTES.show((double) freeBytes) + " is free. Lower " + options + ".");
        }
    }
}
