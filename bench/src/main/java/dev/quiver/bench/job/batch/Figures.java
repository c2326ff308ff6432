package dev.quiver.bench.job.batch;

import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Outcome;
import dev.quiver.bench.profiler.MemoryProfiler;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.os.Usage;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** The columns of a job on record batches, and how a fork's answers fill them. */
public final class Figures {
    /** The row that reuses its buffers with no allocator. */
    public static final String CEILING = "ceiling";

    /** The row that reads through {@code ArrowFiles.map}. */
    public static final String MAP = "map";

    public static final List<String> EXTRA_ROWS = List.of(CEILING, MAP);

    public static final Column GBPS = Column.higher("gbps", "Gbps", Unit.NUMBER);
    public static final Column FAULTS = Column.of("faultsPerGib", "Faults/GiB", Unit.COUNT);
    public static final Column THREAD_FAULTS = Column.of("threadFaultsPerGib", "In workers", Unit.COUNT);
    public static final Column KERNEL_SHARE = Column.of("kernelShare", "Kernel", Unit.SHARE);

    public static final Column PEAK_RESIDENT = Column.of("peakResidentBytes", "Peak resident", Unit.BYTES);

    public static final Column HUGE_PAGE_SHARE = Column.of("hugePageShare", "Huge pages", Unit.SHARE);
    public static final Column COLD_GBPS = Column.of("coldGbps", "Cold Gbps", Unit.NUMBER);
    public static final Column COLD_FAULTS = Column.of("coldFaultsPerGib", "Cold faults/GiB", Unit.COUNT);
    public static final Column IDLE_GBPS = Column.of("idleGbps", "After idle Gbps", Unit.NUMBER);
    public static final Column IDLE_FAULTS = Column.of("idleFaultsPerGib", "After idle faults/GiB", Unit.COUNT);

    private static final List<Map.Entry<String, Column>> CHARTS = List.of(
            Map.entry("Throughput once warm, with 95% intervals", GBPS),
            Map.entry("Page faults per GiB, once warm", FAULTS),
            Map.entry("Kernel share of CPU", KERNEL_SHARE),
            Map.entry("Peak resident memory", PEAK_RESIDENT),
            Map.entry("Cold first pass, pre-touch included", COLD_GBPS));

    public static final String MISMATCH = "checksum mismatch";

    static final String CHECKSUM = "checksum";
    static final String GIGABITS = "gigabits";
    static final String BYTES_PER_OP = "bytesPerOp";

    public static final String SOURCE_BYTES = "sourceBytes";
    static final String COLD = "cold";
    static final String IDLE = "idle";
    static final String GBPS_SUFFIX = "Gbps";
    static final String FAULTS_SUFFIX = "FaultsPerGib";

    private Figures() {}

    /** False for the rows that no setting gives to a program. */
    public static boolean isAllocator(String name) {
        return EXTRA_ROWS.stream().noneMatch(Contender.of(name)::is);
    }

    /** Adds a chart of each of the main figures, given its title and its field. */
    public static void draw(Report.Builder report, BiFunction<String, String, Chart> chart) {
        CHARTS.forEach(
                each -> report.chart(chart.apply(each.getKey(), each.getValue().key())));
    }

    /** The figures of a row whose forks all ended well; a failure if one of them saw other bytes than are due. */
    public static Row of(Outcome<?> outcome, String due) {
        Row row = new Row();
        for (String checksum : outcome.facts(CHECKSUM)) {
            if (!checksum.equals(due)) {
                return row.put(CHECKSUM, checksum)
                        .failed(MISMATCH + ": got " + checksum + " where the data give " + due);
            }
        }
        row.put(GBPS.key(), outcome.estimate(GIGABITS))
                .put(FAULTS.key(), perGib(outcome.mean(MemoryProfiler.FAULTS_PER_OP), outcome.mean(BYTES_PER_OP)))
                .put(THREAD_FAULTS.key(), outcome.mean(THREAD_FAULTS.key()))
                .put(KERNEL_SHARE.key(), outcome.estimate(MemoryProfiler.KERNEL_SHARE))
                .putRounded(PEAK_RESIDENT.key(), outcome.max(MemoryProfiler.PEAK_RESIDENT) - outcome.max(SOURCE_BYTES))
                .put(HUGE_PAGE_SHARE.key(), outcome.mean(HUGE_PAGE_SHARE.key()));

        for (String phase : Double.isNaN(outcome.mean(IDLE_GBPS.key())) ? List.of(COLD) : List.of(COLD, IDLE)) {
            row.put(phase + GBPS_SUFFIX, outcome.estimate(phase + GBPS_SUFFIX))
                    .put(phase + FAULTS_SUFFIX, outcome.mean(phase + FAULTS_SUFFIX));
        }
        return row.put(CHECKSUM, due);
    }

    /** 1 if nothing could be measured or an allocator gave wrong bytes; other failures are only rows. */
    public static int exitCode(List<Row> rows) {
        boolean wrongBytes =
                rows.stream().anyMatch(row -> row.failure().orElse("").contains(MISMATCH));
        return wrongBytes || rows.stream().allMatch(row -> row.failure().isPresent()) ? 1 : 0;
    }

    static double perGib(Number faults, Number bytes) {
        return Usage.available() ? faults.doubleValue() / bytes.doubleValue() * (1 << 30) : Double.NaN;
    }
}
