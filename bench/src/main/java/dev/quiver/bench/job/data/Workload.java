package dev.quiver.bench.job.data;

import dev.quiver.bench.measure.JmhTrial;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.Point;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Environment;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.text.Units;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A setting of the knobs. It holds only the values that were given, and works out the rest. */
public record Workload(Point given) {
    public static final Workload DEFAULT = new Workload(Point.EMPTY);

    /** Far above real tables, and still quick to generate. */
    private static final int MOST_COLUMNS = 100_000;

    public static final Knob<Long> BATCH_SIZE = Knob.size("--batch-size", 1, Long.MAX_VALUE)
            .help("Bytes of values in a batch (default: 100m; a FILE keeps its own batches).");
    public static final Knob<Integer> ROWS_PER_BATCH =
            Knob.count("--rows-per-batch", 1, Integer.MAX_VALUE - 1).help("Rows in a batch, in place of --batch-size.");
    public static final Knob<Long> ROWS = Knob.of(
                    "--rows",
                    "N",
                    Unit.COUNT,
                    text -> Knob.within("--rows", Knob.whole("--rows", text), 1, Long.MAX_VALUE))
            .help("Rows in all (default: enough for 256 MiB and three batches).");
    public static final Knob<Integer> COLUMNS =
            Knob.count("--columns", 1, MOST_COLUMNS).help("Columns (default: 1, or 5 mixed ones).");
    public static final Knob<ValueType> TYPE = Knob.choice("--type", ValueType.class)
            .help("int, long, float, double, binary, or mixed for a table of numbers and text (default: binary).");
    public static final Knob<Long> BINARY_SIZE =
            Knob.size("--binary-size", 1, Generator.MAX_COLUMN_BYTES).help("Bytes in a binary value (default: 1k).");
    public static final Knob<String> NULLS = Knob.matching(
                    "--nulls",
                    "SHARE",
                    "none|one|0|(100|\\d{1,2}(\\.\\d+)?)%|0?\\.\\d+",
                    "none, one, or a share such as 5% or 0.05")
            .help("none, one (a batch), or a share such as 5%% (default: none).");
    public static final Knob<Codec> CODEC = Knob.choice("--codec", Codec.class)
            .help("none, lz4 or zstd (default: none; a FILE is read as it is stored).");
    public static final Knob<Source> SOURCE = Knob.choice("--source", Source.class)
            .help("Where the bytes wait: heap, off-heap or file (default: off-heap; file for large data).");
    public static final Knob<ReaderStyle> READER = Knob.choice("--reader", ReaderStyle.class)
            .help("How values are read: checksum, get, holder or view (default: checksum).");
    public static final Knob<Deserializer> DESERIALIZER = Knob.choice("--deserializer", Deserializer.class)
            .help("arrow for Arrow's own reader, or quiver for ArrowFiles.open (default: arrow, where it can).");
    public static final Knob<Selection> SELECT =
            Knob.of("--select", "A,B", Unit.TEXT, Selection::parse).whole().help(Selection.HELP);
    public static final Knob<Integer> THREADS =
            JmhTrial.THREADS.help("Threads that each do all the data, or all for one a core (default: 1).");
    public static final Knob<Collector> GC = Knob.choice("--gc", Collector.class)
            .reading(text -> text.replaceFirst("(?i)gc$", ""))
            .help("The collector: g1, parallel, serial, z or shenandoah (default: the JVM's).");
    public static final Knob<String> JVM_FLAGS = Knob.of("--jvm-flags", "FLAGS", Unit.TEXT, flags -> flags)
            .whole()
            .help("Further flags for the forks, with spaces between them.");
    public static final Knob<String> CPUS = Knob.matching(
                    "--cpus", "LIST", "\\d+(-\\d+)?(,\\d+(-\\d+)?)*", "a list of CPUs such as 0-3,8")
            .whole()
            .help("CPUs to run on, such as 0-3,8, through taskset.");
    public static final Knob<Integer> NUMA_NODE = Knob.count("--numa-node", 0, Integer.MAX_VALUE)
            .help("The NUMA node for both CPUs and memory, through numactl.");

    public static final List<Knob<?>> KNOBS = List.of(
            BATCH_SIZE,
            ROWS_PER_BATCH,
            ROWS,
            COLUMNS,
            TYPE,
            BINARY_SIZE,
            NULLS,
            CODEC,
            SOURCE,
            READER,
            DESERIALIZER,
            SELECT,
            THREADS,
            GC,
            JVM_FLAGS,
            CPUS,
            NUMA_NODE);
    public static final Set<Knob<?>> OF_BATCHES = Set.of(BATCH_SIZE, ROWS_PER_BATCH);
    public static final Set<Knob<?>> OF_BUILT_IN_DATA = Set.of(ROWS, COLUMNS, TYPE, BINARY_SIZE, NULLS);
    public static final Set<Knob<?>> OF_SOME_JOBS = Set.of(CODEC, SOURCE, READER, DESERIALIZER, SELECT, THREADS);

    /** What a job does that has no such knob. */
    public static final Point PLAIN = Point.EMPTY
            .with(DESERIALIZER, Deserializer.ARROW)
            .with(CODEC, Codec.NONE)
            .with(THREADS, 1);

    private static final int PRIMER_BATCH_BYTES = 16 << 10;
    private static final int PRIMER_BATCHES = 16;

    /** The size at which the published notes met their page faults. */
    private static final long DEFAULT_BATCH_BYTES = 100L << 20;

    /** Beyond any processor's cache, so that every pass reads its source from memory. */
    private static final long LEAST_DATA_BYTES = 256L << 20;

    /** With fewer, a first pass could not show whether memory is reused. */
    private static final int LEAST_BATCHES = 3;

    /** Keeps the default data quick to write when batches are tiny. */
    private static final int MOST_DEFAULT_BATCHES = 16_384;

    /** Where memory is short, a default batch is this part of it: the source, a JVM or two and idle memory must fit. */
    private static final int BATCHES_IN_MEMORY = 16;

    public <T> Workload with(Knob<T> knob, T value) {
        return new Workload(given.with(knob, value));
    }

    /** A few small batches of this type, and perhaps in this codec. */
    public Workload primer(boolean compressed) {
        Workload plain = DEFAULT.with(TYPE, type()).with(CODEC, compressed ? codec() : Codec.NONE);
        int rows = (int) (PRIMER_BATCH_BYTES / plain.rowBytes());
        return plain.with(ROWS_PER_BATCH, rows).with(ROWS, (long) rows * PRIMER_BATCHES);
    }

    public boolean setsBatches() {
        return OF_BATCHES.stream().anyMatch(given::has);
    }

    public int threads() {
        return given.find(THREADS).orElse(1);
    }

    public int columns() {
        return given.find(COLUMNS).orElse(type() == ValueType.MIXED ? Orders.COLUMNS : 1);
    }

    ValueType type() {
        return given.find(TYPE).orElse(ValueType.BINARY);
    }

    int valueBytes() {
        return given.find(BINARY_SIZE)
                .filter(size -> type() == ValueType.BINARY)
                .map(Long::intValue)
                .orElse(type().valueBytes);
    }

    private double rowBytes() {
        return type() == ValueType.MIXED ? Orders.rowBytes(columns()) : (double) columns() * valueBytes();
    }

    /** The share of a row that its largest column has. */
    double largestShare() {
        return type() == ValueType.MIXED ? Orders.largestBytes(columns()) / rowBytes() : 1.0 / columns();
    }

    /** The largest batch that a default may choose on this machine. */
    public long roomyBatchBytes() {
        return roomyBatchBytes(Environment.availableBytes());
    }

    /** Of the built-in data. */
    public Shape shape() {
        return shape(rowBytes(), given.find(ROWS).orElse(Long.MAX_VALUE), Environment.availableBytes());
    }

    /** Unless the rows are given, it has whole batches enough to outgrow the caches. */
    Shape shape(double rowBytes, long mostRows, long availableBytes) {
        long batchBytes = given.find(BATCH_SIZE).orElse(Math.min(DEFAULT_BATCH_BYTES, roomyBatchBytes(availableBytes)));
        long wanted =
                given.find(ROWS_PER_BATCH).map(Integer::longValue).orElse(Math.max(1, (long) (batchBytes / rowBytes)));
        int rowsPerBatch = (int) Math.min(Math.min(wanted, mostRows), Integer.MAX_VALUE - 1);
        long dataBytes = Math.min(LEAST_DATA_BYTES, availableBytes / BATCHES_IN_MEMORY * LEAST_BATCHES);
        long batches = Math.min((long) Math.ceil(dataBytes / (rowsPerBatch * rowBytes)), MOST_DEFAULT_BATCHES);
        long rows = given.find(ROWS).orElse(rowsPerBatch * Math.max(LEAST_BATCHES, batches));
        return new Shape(Math.min(rows, mostRows), rowsPerBatch, rowBytes);
    }

    private long roomyBatchBytes(long availableBytes) {
        return availableBytes / BATCHES_IN_MEMORY / threads();
    }

    int nullsIn(int rows) {
        String nulls = given.find(NULLS).orElse("none");
        return switch (nulls) {
            case "none" -> 0;
            case "one" -> 1;
            default ->
                (int) Math.round(rows * Double.parseDouble(nulls.replace("%", "")) / (nulls.endsWith("%") ? 100 : 1));
        };
    }

    public ReaderStyle reader() {
        return given.find(READER).orElse(ReaderStyle.CHECKSUM);
    }

    public Deserializer deserializer() {
        return given.find(DESERIALIZER).orElse(Deserializer.ARROW);
    }

    public Selection selection() {
        return given.find(SELECT).orElse(Selection.ALL);
    }

    public Codec codec() {
        return given.find(CODEC).orElse(Codec.NONE);
    }

    /** Where a file of that size is to wait. */
    public Source source(long fileBytes, long availableBytes) {
        Source source = given.find(SOURCE).orElse(Source.suiting(fileBytes, availableBytes));
        if (source != Source.FILE && fileBytes > availableBytes) {
            throw new BadInputException("--source " + Knob.text(source) + " needs " + Units.formatBytes(fileBytes)
                    + " of memory, and " + Units.formatBytes(availableBytes) + " is available. Use --source file.");
        }
        return source;
    }

    /** The flags that {@code --gc} and {@code --jvm-flags} ask for. */
    public List<String> jvmFlags() {
        // Only a space before a dash separates, so that a flag's value may hold spaces.
        Stream<String> others =
                Pattern.compile("\\s+(?=-)").splitAsStream(given.find(JVM_FLAGS).orElse(""));
        return Stream.concat(
                        given.find(GC).map(collector -> collector.flag).stream(),
                        others.filter(flag -> !flag.isEmpty()))
                .toList();
    }

    /** The words before a command that hold it to the CPUs and the NUMA node. */
    public List<String> launcher() {
        List<String> words = new ArrayList<>();
        given.find(NUMA_NODE)
                .ifPresent(node -> words.addAll(List.of("numactl", "--cpunodebind=" + node, "--membind=" + node)));
        given.find(CPUS).ifPresent(cpus -> words.addAll(List.of("taskset", "-c", cpus)));
        return words;
    }
}
