package dev.quiver.bench.read;

import dev.quiver.bench.cli.BadInputException;
import dev.quiver.internal.Units;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One thing about the reading workload that a flag can vary. */
public enum Knob {
    BATCH_SIZE("SIZE", "Bytes of values in a batch (default: 100m; a FILE keeps its own batches)."),
    ROWS_PER_BATCH("N", "Rows in a batch, in place of --batch-size."),
    ROWS("N", "Rows in all (default: enough for 256 MiB and three batches)."),
    COLUMNS("N", "Columns (default: 1)."),
    TYPE("TYPE", "int, long, float, double or binary (default: binary)."),
    BINARY_SIZE("SIZE", "Bytes in a binary value (default: 1k)."),
    NULLS("SHARE", "none, one (a batch), or a share such as 5%% (default: none)."),
    SOURCE("SOURCE", "Where the bytes wait: heap, off-heap or file (default: off-heap; file for large data)."),
    READER("STYLE", "How values are read: checksum, get, holder or view (default: checksum)."),
    DESERIALIZER("NAME", "quiver, or arrow for stock ArrowFileReader on the built-in data (default: quiver)."),
    THREADS("N", "Threads that each read all the data, or all for one a core (default: 1)."),
    GC("NAME", "The collector: g1, parallel, serial, z or shenandoah (default: the JVM's)."),
    JVM_FLAGS("FLAGS", "Further flags for the forks, with spaces between them."),
    CPUS("LIST", "CPUs to run on, such as 0-3,8, through taskset."),
    NUMA_NODE("N", "The NUMA node for both CPUs and memory, through numactl.");

    /** Each is a JVM thread with a batch of its own; more than this is a slip of the finger. */
    private static final long MAX_THREADS = 4096;

    /** Far above real tables, and still quick to generate. */
    private static final long MAX_COLUMNS = 100_000;

    private final String paramLabel;
    private final String description;

    Knob(String paramLabel, String description) {
        this.paramLabel = paramLabel;
        this.description = description;
    }

    static Knob named(String flag) {
        return valueOf(flag.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    public String flag() {
        return "--" + word(this);
    }

    /** The name in JSON, such as {@code batchSize}. */
    public String key() {
        return Pattern.compile("-(.)")
                .matcher(word(this))
                .replaceAll(dash -> dash.group(1).toUpperCase(Locale.ROOT));
    }

    public String label() {
        return word(this).replace('-', ' ');
    }

    String paramLabel() {
        return paramLabel;
    }

    String description() {
        return description;
    }

    public boolean setsBatches() {
        return this == BATCH_SIZE || this == ROWS_PER_BATCH;
    }

    /** Whether it shapes the built-in data, or needs data that stock Arrow is known to read. */
    boolean builtInOnly() {
        return this == ROWS
                || this == COLUMNS
                || this == TYPE
                || this == BINARY_SIZE
                || this == NULLS
                || this == DESERIALIZER;
    }

    /** Whether a comma is part of a value, and not the start of the next. */
    boolean allowsCommas() {
        return this == JVM_FLAGS || this == CPUS;
    }

    /** Checks a value as typed, and returns it as a Long or in its one canonical spelling. */
    Object parse(String typed) {
        String text = typed.strip();
        return switch (this) {
            case BATCH_SIZE -> bounded(Units.parseBytes(flag(), text), 1, Long.MAX_VALUE);
            case BINARY_SIZE -> bounded(Units.parseBytes(flag(), text), 1, Generator.MAX_COLUMN_BYTES);
            case ROWS_PER_BATCH -> count(text, 1, Integer.MAX_VALUE - 1);
            case ROWS -> count(text, 1, Long.MAX_VALUE);
            case COLUMNS -> count(text, 1, MAX_COLUMNS);
            case THREADS ->
                text.equalsIgnoreCase("all")
                        ? (long) Runtime.getRuntime().availableProcessors()
                        : count(text, 1, MAX_THREADS);
            case NUMA_NODE -> count(text, 0, Integer.MAX_VALUE);
            case TYPE -> choice(text, ValueType.values());
            case SOURCE -> choice(text, Source.values());
            case READER -> choice(text, ReaderStyle.values());
            case DESERIALIZER -> choice(text, Deserializer.values());
            case GC -> choice(text.replaceFirst("(?i)gc$", ""), Collector.values());
            case NULLS ->
                matching(
                        text,
                        "none|one|0|(100|\\d{1,2}(\\.\\d+)?) ?%|0?\\.\\d+",
                        "none, one, or a share such as 5% or 0.05");
            case CPUS ->
                matching(text.replace(" ", ""), "\\d+(-\\d+)?(,\\d+(-\\d+)?)*", "a list of CPUs such as 0-3,8");
            case JVM_FLAGS -> text;
        };
    }

    /** A constant as users write it: {@code off-heap}. */
    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static <E extends Enum<E>> E constant(Class<E> type, Object word) {
        return Enum.valueOf(type, word.toString().toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    private long count(String text, long least, long most) {
        String digits = matching(text, "\\d{1,18}|\\d{1,3}([,_]\\d{3}){1,5}", "a whole number such as 10000");
        return bounded(Long.parseLong(digits.replaceAll("[,_]", "")), least, most);
    }

    private long bounded(long value, long least, long most) {
        if (value < least || value > most) {
            throw new BadInputException(flag() + " is " + value + ", but must be "
                    + (value < least ? "at least " + least : "at most " + most) + ".");
        }
        return value;
    }

    private String choice(String text, Enum<?>[] constants) {
        List<String> words = Stream.of(constants).map(Knob::word).toList();
        return words.stream()
                .filter(word -> word.replace("-", "").equalsIgnoreCase(text.replaceAll("[-_]", "")))
                .findFirst()
                .orElseThrow(() -> bad(text, "one of " + String.join(", ", words)));
    }

    private String matching(String text, String regex, String expected) {
        String lower = text.toLowerCase(Locale.ROOT);
        if (!lower.matches(regex)) {
            throw bad(text, expected);
        }
        return lower;
    }

    private BadInputException bad(String text, String expected) {
        return new BadInputException(flag() + " is '" + text + "', but must be " + expected + ".");
    }
}
