package dev.quiver.bench.study;

import dev.quiver.bench.cli.BadInputException;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import java.util.Collection;
import java.util.List;
import java.util.Locale;

/** What the studies' options have in common. */
public final class Knobs {
    /** Splits an option's list, with or without spaces. */
    public static final String COMMA = "\\s*,\\s*";

    public static final Column THREADS = Column.key("threads", "Threads", Unit.COUNT);

    /** Threads wait for the compiler, which on a few busy cores would not finish within the warm-up. */
    public static final String COMPILE_FIRST = "-Xbatch";

    /** Far more than any published run had, and few enough to start. */
    private static final int MOST_THREADS = 1024;

    private Knobs() {}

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

    /** A knob's value as it reads in a list of several: a bare count needs its noun. */
    static String words(Column knob, Row point) {
        String noun = knob.label().toLowerCase(Locale.ROOT);
        if (knob.unit() != Unit.COUNT) {
            return knob.show(point);
        }
        return knob.show(point) + " " + (point.number(knob.key()) == 1 ? noun.replaceFirst("s\\b", "") : noun);
    }
}
