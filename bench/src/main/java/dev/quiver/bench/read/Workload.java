package dev.quiver.bench.read;

import dev.quiver.bench.report.Environment;
import dev.quiver.internal.os.ProcFiles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A setting of the knobs. It holds only the values that were given, and works out the rest. */
public record Workload(Map<Knob, Object> given) {
    public static final Workload DEFAULT = new Workload(Map.of());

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

    /** With one knob set; it is named as its flag is, without the dashes. */
    public Workload with(String knob, String value) {
        return with(Knob.named(knob), value);
    }

    public Workload with(Knob knob, String value) {
        Map<Knob, Object> all = new EnumMap<>(Knob.class);
        all.putAll(given);
        all.put(knob, knob.parse(value));
        return new Workload(Collections.unmodifiableMap(all));
    }

    /** The memory that a run may use. */
    public static long availableBytes() {
        return Math.min(ProcFiles.availableBytes(), Environment.memoryBytes());
    }

    public boolean setsBatches() {
        return given.keySet().stream().anyMatch(Knob::setsBatches);
    }

    public int threads() {
        return (int) number(Knob.THREADS, 1);
    }

    public int columns() {
        return (int) number(Knob.COLUMNS, 1);
    }

    ValueType type() {
        return Knob.constant(ValueType.class, given.getOrDefault(Knob.TYPE, ValueType.BINARY));
    }

    int valueBytes() {
        return (int) (type() == ValueType.BINARY ? number(Knob.BINARY_SIZE, type().valueBytes) : type().valueBytes);
    }

    /** The largest batch that a default may choose on this machine. */
    public long roomyBatchBytes() {
        return roomyBatchBytes(availableBytes());
    }

    /** Of the built-in data. */
    public Shape shape() {
        return shape((double) columns() * valueBytes(), number(Knob.ROWS, Long.MAX_VALUE), availableBytes());
    }

    /** Unless the rows are given, it has whole batches enough to outgrow the caches. */
    Shape shape(double rowBytes, long mostRows, long availableBytes) {
        long batchBytes = number(Knob.BATCH_SIZE, Math.min(DEFAULT_BATCH_BYTES, roomyBatchBytes(availableBytes)));
        long wanted = number(Knob.ROWS_PER_BATCH, Math.max(1, (long) (batchBytes / rowBytes)));
        int rowsPerBatch = (int) Math.min(Math.min(wanted, mostRows), Integer.MAX_VALUE - 1);
        long dataBytes = Math.min(LEAST_DATA_BYTES, availableBytes / BATCHES_IN_MEMORY * LEAST_BATCHES);
        long batches = Math.min((long) Math.ceil(dataBytes / (rowsPerBatch * rowBytes)), MOST_DEFAULT_BATCHES);
        long rows = number(Knob.ROWS, rowsPerBatch * Math.max(LEAST_BATCHES, batches));
        return new Shape(Math.min(rows, mostRows), rowsPerBatch, rowBytes);
    }

    private long roomyBatchBytes(long availableBytes) {
        return availableBytes / BATCHES_IN_MEMORY / threads();
    }

    int nullsIn(int rows) {
        String nulls = given.getOrDefault(Knob.NULLS, "none").toString();
        return switch (nulls) {
            case "none" -> 0;
            case "one" -> 1;
            default ->
                (int) Math.round(rows * Double.parseDouble(nulls.replace("%", "")) / (nulls.endsWith("%") ? 100 : 1));
        };
    }

    ReaderStyle reader() {
        return Knob.constant(ReaderStyle.class, given.getOrDefault(Knob.READER, ReaderStyle.CHECKSUM));
    }

    Deserializer deserializer() {
        return Knob.constant(Deserializer.class, given.getOrDefault(Knob.DESERIALIZER, Deserializer.QUIVER));
    }

    Source source(long fileBytes, long availableBytes) {
        return Knob.constant(Source.class, given.getOrDefault(Knob.SOURCE, Source.suiting(fileBytes, availableBytes)));
    }

    /** The flags that {@code --gc} and {@code --jvm-flags} ask for. */
    List<String> jvmFlags() {
        Stream<String> collector =
                Stream.ofNullable(given.get(Knob.GC)).map(word -> Knob.constant(Collector.class, word).flag);
        // Only a space before a dash separates, so that a flag's value may hold spaces.
        Stream<String> others = Pattern.compile("\\s+(?=-)")
                .splitAsStream(given.getOrDefault(Knob.JVM_FLAGS, "").toString());
        return Stream.concat(collector, others.filter(flag -> !flag.isEmpty())).toList();
    }

    /** The words before a command that hold it to the CPUs and the NUMA node. */
    public List<String> launcher() {
        List<String> words = new ArrayList<>();
        if (given.containsKey(Knob.NUMA_NODE)) {
            Object node = given.get(Knob.NUMA_NODE);
            words.addAll(List.of("numactl", "--cpunodebind=" + node, "--membind=" + node));
        }
        if (given.containsKey(Knob.CPUS)) {
            words.addAll(List.of("taskset", "-c", given.get(Knob.CPUS).toString()));
        }
        return words;
    }

    private long number(Knob knob, long otherwise) {
        return (Long) given.getOrDefault(knob, otherwise);
    }
}
