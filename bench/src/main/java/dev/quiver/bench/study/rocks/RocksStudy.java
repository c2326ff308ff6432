package dev.quiver.bench.study.rocks;

import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.JmhTrial;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.Point;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Results;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.measure.WallRate;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.study.buffers.BufferSource;
import dev.quiver.bench.study.common.Finding;
import dev.quiver.bench.study.common.Study;
import dev.quiver.bench.study.rocks.RocksBenchmark.Order;
import dev.quiver.internal.os.ProcFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/** Repeats RocksJava's JMH notes, without their "critical" variants, which need a patched RocksDB. */
public final class RocksStudy extends Study {
    private static final Effort FULL = Effort.of(3, 600, 2, 300);
    private static final Effort QUICK = Effort.of(1, 500, 4, 100);

    private enum Operation {
        GET,
        PUT
    }

    private static final Knob<Operation> OPERATION = Knob.choice("--operations", Operation.class)
            .named("operation", "Operation")
            .help("get, put. Default: get, and without --quick also put with the first value size.");
    private static final Knob<Order> ORDER =
            RocksBenchmark.ORDER.help("Of the keys: sequential, random. Default: random.");

    // The bounds of these three are each far beyond what was published.
    private static final Knob<Integer> KEYS =
            Knob.count("--keys", 1, 100_000_000).help("Default: 1000. Published: 1000,100000.");
    private static final Knob<Long> VALUE = Knob.size("--value-sizes", Records.LEAST_VALUE_BYTES, 16 << 20)
            .named("valueBytes", "Value")
            .help("Default: 4k,64k.");
    private static final Knob<Integer> BUFFERS =
            Knob.count("--buffers", 1, 1 << 16).help("Values that each thread holds. Default: 16. Published: 16,256.");

    private static final Knob<Integer> THREADS = JmhTrial.THREADS.help("Default: 1. Published: 1 to 8.");

    private static final Column RATE = Column.higher("operationsPerSecond", "Operations/s", Unit.COUNT);
    private static final Column CHECKED = Column.of(RocksBenchmark.VALUES_CHECKED, "Values compared", Unit.COUNT);
    private static final List<String> ALLOCATORS =
            List.of(Client.FRESH_ARRAY, Client.REUSED_ARRAY, BufferSource.FRESH, BufferSource.POOL);

    /** The low end of the published 8 to 15%. */
    private static final double PUBLISHED_RATIO = 1.08;

    /** A compaction writes its new files before it deletes the old. */
    private static final int DISK_COPIES = 2;

    public RocksStudy() {
        super(
                "rocksdb",
                "Is a RocksDB get faster into a buffer that is already there?",
                "Beside any pool, --allocators takes freshArray, reusedArray, allocateDirect and"
                        + " ByteBufferPool, which are the default, and PooledByteBufAllocator (Netty's).",
                List.of(OPERATION, ORDER, KEYS, VALUE, BUFFERS, THREADS),
                "https://github.com/evolvedbinary/rocksdb/blob/2d98ef7/java/jmh/README.md");
    }

    @Override
    protected void run(Request request, Rounds rounds, Report.Builder report) throws IOException, InterruptedException {
        List<Long> sizes = request.list(VALUE, List.of(4L << 10, 64L << 10));
        Grid grid = Grid.UNIT
                .by(OPERATION, request, request.choose(List.of(Operation.values()), List.of(Operation.GET)))
                .by(ORDER, request, List.of(Order.RANDOM))
                .by(KEYS, request, List.of(1000))
                .by(VALUE, sizes)
                .by(BUFFERS, request, List.of(16))
                .by(THREADS, request, List.of(1))
                .by(Contender.KNOB, BufferSource.chosen(request, ALLOCATORS, Client.FRESH_ARRAY, Client.REUSED_ARRAY))
                .without(point -> !request.has(OPERATION)
                        && point.is(OPERATION, Operation.PUT)
                        && !point.is(VALUE, sizes.get(0)));
        for (Point point : grid.points()) {
            double valueBytes = (double) point.get(VALUE);
            checkRoom(
                    DISK_COPIES * (valueBytes + Records.KEY_BYTES) * point.get(KEYS),
                    Files.getFileStore(Cleanup.folder()).getUsableSpace(),
                    "temporary disk space",
                    "--keys or --value-sizes");
            checkRoom(
                    valueBytes * point.get(BUFFERS) * point.get(THREADS),
                    ProcFiles.availableBytes(),
                    "memory",
                    "--buffers, --threads or --value-sizes");
        }
        Results results = grid.measure(
                rounds,
                report,
                request.effort(FULL, QUICK).describe(report),
                point -> JmhTrial.of(RocksBenchmark.class, Knob.text(point.get(OPERATION)), point),
                outcome -> new Row()
                        .put(RATE.key(), outcome.estimate(WallRate.PER_SECOND))
                        .put(CHECKED.key(), outcome.mean(CHECKED.key())));
        report.input("keyBytes", Records.KEY_BYTES)
                .columns(grid.columns())
                .columns(RATE, CHECKED)
                .chart(Chart.bars("Operations, all threads", Grid.CASE, RATE.key())
                        .by(Contender.KNOB.key()))
                .note("Every timed get checks the value's length and both ends. After each fork, every key that it"
                        + " used is read again and compared byte for byte. Puts write no log.");
        // The claim is about gets into buffers that are used again.
        Grid gets = grid.without(
                point -> point.is(OPERATION, Operation.PUT) || point.is(Contender.KNOB, BufferSource.FRESH));
        Finding.conclude(
                report,
                rounds.load(),
                Finding.against(Client.FRESH_ARRAY, gets, results, "1.08x to 1.15x", PUBLISHED_RATIO, RATE));
    }
}
