package dev.quiver.bench.study.rocks;

import dev.quiver.bench.cli.AllocatorOptions;
import dev.quiver.bench.cli.SizeConverter;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.runner.Cleanup;
import dev.quiver.bench.runner.Effort;
import dev.quiver.bench.runner.Job;
import dev.quiver.bench.runner.Sample;
import dev.quiver.bench.study.Finding;
import dev.quiver.bench.study.Grid;
import dev.quiver.bench.study.Knobs;
import dev.quiver.bench.study.Study;
import dev.quiver.bench.study.buffers.BufferSource;
import dev.quiver.bench.study.rocks.RocksBenchmark.Order;
import dev.quiver.internal.os.ProcFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Repeats RocksJava's JMH notes, without their "critical" variants, which need a patched RocksDB. */
@Command(
        name = "rocksdb",
        description = "Is a RocksDB get faster into a buffer that is already there?",
        footer = "Beside the Arrow allocators, --allocators takes freshArray, reusedArray, allocateDirect and"
                + " ByteBufferPool, which are the default, and PooledByteBufAllocator (Netty's).")
public final class RocksStudy extends Study {
    private static final Effort FULL = new Effort(3, Duration.ofMillis(600), 2, Duration.ofMillis(300));
    private static final Effort QUICK = new Effort(1, Duration.ofMillis(500), 4, Duration.ofMillis(100));

    private static final Column OPERATION = Column.key("operation", "Operation");
    private static final Column RATE = Column.higher("operationsPerSecond", "Operations/s", Unit.COUNT);
    private static final Column CHECKED = Column.of(RocksBenchmark.VALUES_CHECKED, "Values compared", Unit.COUNT);

    private static final List<String> ALLOCATORS =
            List.of(Client.FRESH_ARRAY, Client.REUSED_ARRAY, BufferSource.FRESH, BufferSource.POOL);

    /** The low end of the published 8 to 15%. */
    private static final double PUBLISHED_RATIO = 1.08;

    /** These three are each far beyond what was published. */
    private static final int MOST_KEYS = 100_000_000;

    private static final int MOST_VALUE_BYTES = 16 << 20;
    private static final int MOST_BUFFERS = 1 << 16;

    /** A compaction writes its new files before it deletes the old. */
    private static final int DISK_COPIES = 2;

    /** What is done to each key. */
    enum Operation {
        GET,
        PUT
    }

    @Mixin
    private AllocatorOptions allocators;

    @Option(
            names = {"--operations", "--operation"},
            split = Knobs.COMMA,
            splitSynopsisLabel = ",",
            paramLabel = "OP",
            description = "get, put. Default: get, and without --quick also put with the first value size.")
    private @Nullable List<Operation> operations;

    @Option(
            names = "--order",
            split = Knobs.COMMA,
            splitSynopsisLabel = ",",
            paramLabel = "ORDER",
            description = "Of the keys: sequential, random. Default: random.")
    private List<Order> orders = List.of(Order.RANDOM);

    @Option(
            names = "--keys",
            split = Knobs.COMMA,
            splitSynopsisLabel = ",",
            paramLabel = "N",
            converter = Knobs.Count.class,
            description = "Default: 1000. Published: 1000,100000.")
    private List<Integer> keys = List.of(1000);

    @Option(
            names = {"--value-sizes", "--value-size"},
            split = Knobs.COMMA,
            splitSynopsisLabel = ",",
            paramLabel = "SIZE",
            converter = SizeConverter.class,
            description = "Default: 4k,64k.")
    private List<Long> valueBytes = List.of(4L << 10, 64L << 10);

    @Option(
            names = "--buffers",
            split = Knobs.COMMA,
            splitSynopsisLabel = ",",
            paramLabel = "N",
            converter = Knobs.Count.class,
            description = "Values that each thread holds. Default: 16. Published: 16,256.")
    private List<Integer> buffers = List.of(16);

    @Option(
            names = "--threads",
            split = Knobs.COMMA,
            splitSynopsisLabel = ",",
            paramLabel = "N",
            converter = Knobs.Count.class,
            description = "Default: 1. Published: 1 to 8.")
    private List<Integer> threads = List.of(1);

    @Override
    protected List<Finding> run(Report.Builder report) throws IOException, InterruptedException {
        Grid grid = grid();
        checkRoom();
        List<Row> rows = grid.measure(
                report,
                chooseEffort(report, FULL, QUICK),
                point -> grid.job(RocksBenchmark.class, point.text(OPERATION.key()), point),
                outcome -> new Row()
                        .put(RATE.key(), outcome.estimate(Sample.SCORE))
                        .put(CHECKED.key(), outcome.mean(RocksBenchmark.VALUES_CHECKED)));
        report.input("keyBytes", Records.KEY_BYTES)
                .columns(RATE, CHECKED)
                .chart(Chart.bars("Operations, all threads", Grid.CASE, RATE.key())
                        .by(Grid.ALLOCATOR.key()))
                .note("Every timed get checks the value's length and both ends. After each fork, every key that it"
                        + " used is read again and compared byte for byte. Puts write no log.");
        // The claim is about gets into buffers that are used again.
        List<Row> gets = Grid.where(rows, OPERATION, "get").stream()
                .filter(row -> !row.text(Job.ALLOCATOR).equals(BufferSource.FRESH))
                .toList();
        return grid.against(
                gets,
                Client.FRESH_ARRAY,
                (reused, fresh) -> Finding.ofRatio(
                        Grid.about(reused.text(Job.ALLOCATOR) + " over freshArray", reused),
                        "1.08x to 1.15x",
                        PUBLISHED_RATIO,
                        RATE,
                        reused,
                        fresh));
    }

    private Grid grid() throws IOException {
        List<Operation> usual = effort.quick() ? List.of(Operation.GET) : List.of(Operation.values());
        return new Grid()
                .by(OPERATION, Knobs.names(Objects.requireNonNullElse(operations, usual)))
                .by(Column.key("order", "Order"), Knobs.names(orders))
                .by(Column.key("keys", "Keys", Unit.COUNT), Knobs.within("--keys", keys, 1, MOST_KEYS))
                .by(
                        Column.key("valueBytes", "Value", Unit.BYTES),
                        Knobs.within("--value-sizes", valueBytes, Records.LEAST_VALUE_BYTES, MOST_VALUE_BYTES))
                .by(Column.key("buffers", "Buffers", Unit.COUNT), Knobs.within("--buffers", buffers, 1, MOST_BUFFERS))
                .by(Knobs.THREADS, Knobs.threads(threads))
                .byAllocator(BufferSource.chosen(allocators, ALLOCATORS, Client.FRESH_ARRAY, Client.REUSED_ARRAY))
                .without(point -> operations == null
                        && point.text(OPERATION.key()).equals("put")
                        && point.number("valueBytes") != valueBytes.get(0));
    }

    private void checkRoom() throws IOException {
        double largest = (double) Collections.max(valueBytes);
        Knobs.checkRoom(
                DISK_COPIES * (largest + Records.KEY_BYTES) * Collections.max(keys),
                Files.getFileStore(Cleanup.folder()).getUsableSpace(),
                "temporary disk space",
                "--keys or --value-sizes");
        Knobs.checkRoom(
                largest * Collections.max(buffers) * Collections.max(threads),
                ProcFiles.availableBytes(),
                "memory",
                "--buffers, --threads or --value-sizes");
    }
}
