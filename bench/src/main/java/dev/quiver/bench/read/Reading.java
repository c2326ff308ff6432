package dev.quiver.bench.read;

import dev.quiver.bench.cli.BadInputException;
import dev.quiver.bench.profiler.MemoryProfiler;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Environment;
import dev.quiver.bench.report.Ranking;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.runner.Contender;
import dev.quiver.bench.runner.Forks;
import dev.quiver.bench.runner.Job;
import dev.quiver.bench.runner.Outcome;
import dev.quiver.internal.Allocators;
import dev.quiver.internal.Units;
import dev.quiver.internal.os.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;

/** Turns a dataset and an allocator into a job for the runner, and the job's outcome into a row. */
public final class Reading {
    /** The row that copies each batch into one reused buffer. */
    public static final String CEILING = "ceiling";

    /** The row that reads through {@code ArrowFiles.map}. */
    public static final String MAP = "map";

    public static final List<String> EXTRAS = List.of(CEILING, MAP);
    public static final String ARENA = "Arena";

    public static final Column ALLOCATOR = Column.key("allocator", "Allocator");
    public static final Column GBPS = Column.higher("gbps", "Gbps", Unit.NUMBER);
    public static final Column RATIO = Column.of("ratioToNetty", "vs Netty", Unit.RATIO);
    public static final Column FAULTS = Column.of("faultsPerGib", "Faults/GiB", Unit.COUNT);
    public static final Column THREAD_FAULTS = Column.of("threadFaultsPerGib", "In readers", Unit.COUNT);
    public static final Column KERNEL_SHARE = Column.of("kernelShare", "Kernel", Unit.SHARE);
    public static final Column PEAK_RESIDENT = Column.of("peakResidentBytes", "Peak resident", Unit.BYTES);
    public static final Column HUGE_PAGE_SHARE = Column.of("hugePageShare", "Huge pages", Unit.SHARE);
    public static final Column COLD_GBPS = Column.of("coldGbps", "Cold Gbps", Unit.NUMBER);
    public static final Column COLD_FAULTS = Column.of("coldFaultsPerGib", "Cold faults/GiB", Unit.COUNT);
    public static final Column IDLE_GBPS = Column.of("idleGbps", "After idle Gbps", Unit.NUMBER);
    public static final Column IDLE_FAULTS = Column.of("idleFaultsPerGib", "After idle faults/GiB", Unit.COUNT);

    static final String COLD = "cold";
    static final String IDLE = "idle";
    static final String GBPS_SUFFIX = "Gbps";
    static final String FAULTS_PER_BYTE_SUFFIX = "FaultsPerByte";
    static final String SOURCE_BYTES = "sourceBytes";
    static final String MISMATCH = "checksum mismatch";

    /** JMH ignores parameters that no benchmark declares; these two only travel with the job to its row. */
    private static final String EXPECTED = "expectedChecksum";

    private static final String EXPANSION = "expansion";

    private static final double GIB = 1 << 30;

    /** Beside a source on the heap: the young generation, and room to load a chunk. */
    private static final long HEAP_SPARE_MIB = 160;

    /** Above this a batch takes milliseconds, and how well JMH's loop is compiled no longer matters. */
    private static final long LONG_BATCH_BYTES = 8 << 20;

    private Reading() {}

    /** False for the ceiling and the mapping, which no setting gives to a program. */
    public static boolean isAllocator(String name) {
        return EXTRAS.stream().noneMatch(Contender.of(name).base()::equalsIgnoreCase);
    }

    public static Job job(Dataset data, Workload workload, String allocator) throws IOException {
        Source source = source(data, workload);
        Job job = Job.of(ReadBenchmark.class, "read")
                .allocator(allocator)
                .param("file", data.file().toAbsolutePath())
                .param("primer", data.primer())
                .param("recycle", data.largestBatchBytes() * workload.threads())
                .param("source", source)
                .param("reader", workload.reader())
                .param("deserializer", workload.deserializer())
                .param(EXPECTED, data.checksum())
                .param(EXPANSION, data.isEmpty() ? 1 : (double) data.dataBytes() / data.storedBytes())
                .threads(workload.threads())
                .launcher(workload.launcher())
                .label(allocator)
                .jvmFlags(ClassArchive.flags());
        if (data.largestBatchBytes() > LONG_BATCH_BYTES) {
            job = job.warmupSlices(1);
        }
        if (source == Source.HEAP) {
            long heapMib = (Files.size(data.file()) >> 20) * 9 / 8 + HEAP_SPARE_MIB;
            job = job.jvmFlags(
                    "-Xms" + heapMib + "m",
                    "-Xmx" + heapMib + "m",
                    "-Xmn48m",
                    "-XX:MaxDirectMemorySize=" + Environment.memoryBytes());
        }
        return job.jvmFlags(workload.jvmFlags().toArray(String[]::new));
    }

    /** Adds the given knobs to a report's input, and the notes that say how to read the figures. */
    public static void describe(Report.Builder report, Map<Knob, Object> knobs) {
        knobs.forEach((knob, value) -> report.input(
                knob == Knob.BATCH_SIZE || knob == Knob.BINARY_SIZE ? knob.key() + "Bytes" : knob.key(), value));
        report.note(
                "Gbps: loaded bytes, each read once, with a 95% interval over forks. Faults and kernel share are the whole process's, once warm."
                        + " Peak resident leaves out the source. ceiling copies into one reused buffer; map is ArrowFiles.map.");
        if (!Forks.strayVariables().isEmpty()) {
            report.note("Kept from the forks: " + String.join(", ", Forks.strayVariables())
                    + ". Write settings as in Arena:limit=1g, and flags with --jvm-flags.");
        }
    }

    /** Where the forks will read the data from. */
    public static String sourceName(Dataset data, Workload workload) throws IOException {
        return Knob.word(source(data, workload));
    }

    public static Row row(Outcome<Job> outcome) {
        Job job = outcome.subject();
        Row row = new Row().put(ALLOCATOR.key(), job.allocator());
        if (outcome.failure().isPresent()) {
            return row.failed(outcome.failure().get());
        }
        for (String checksum : outcome.facts(ReadBenchmark.CHECKSUM)) {
            if (!checksum.equals(job.param(EXPECTED))) {
                return row.put(ReadBenchmark.CHECKSUM, checksum)
                        .failed(MISMATCH + ": read " + checksum + " where the data give " + job.param(EXPECTED));
            }
        }
        // The forks count stored bytes, which costs them nothing.
        double expansion = Double.parseDouble(job.param(EXPANSION));
        double perGib = Usage.available() ? GIB / expansion : Double.NaN;
        double peakBytes = outcome.max(MemoryProfiler.PEAK_RESIDENT) - outcome.mean(SOURCE_BYTES);
        row.put(GBPS.key(), outcome.estimate(ReadBenchmark.GIGABITS).times(expansion))
                .put(
                        FAULTS.key(),
                        outcome.mean(MemoryProfiler.FAULTS_PER_OP) / outcome.mean(ReadBenchmark.BYTES_PER_OP) * perGib)
                .put(THREAD_FAULTS.key(), outcome.mean(ReadBenchmark.THREAD_FAULTS_PER_BYTE) * perGib)
                .put(KERNEL_SHARE.key(), outcome.mean(MemoryProfiler.KERNEL_SHARE))
                .put(PEAK_RESIDENT.key(), Double.isNaN(peakBytes) ? null : Math.round(peakBytes))
                .put(HUGE_PAGE_SHARE.key(), outcome.mean(ReadBenchmark.HUGE_PAGE_SHARE));
        for (String phase : job.params().containsKey(IDLE) ? List.of(COLD, IDLE) : List.of(COLD)) {
            row.put(phase + GBPS_SUFFIX, outcome.estimate(phase + GBPS_SUFFIX).times(expansion))
                    .put(phase + "FaultsPerGib", outcome.mean(phase + FAULTS_PER_BYTE_SUFFIX) * perGib);
        }
        return row.put(
                        ReadBenchmark.CHECKSUM,
                        outcome.fact(ReadBenchmark.CHECKSUM).orElseThrow())
                .put(Row.FORKS, outcome.forks());
    }

    /** The rows of allocators that read the same data, each with its ratio to stock Netty if that is among them. */
    public static List<Row> rows(List<Outcome<Job>> outcomes) {
        List<Row> rows = outcomes.stream().map(Reading::row).toList();
        putRatios(rows, GBPS.key(), true);
        return rows;
    }

    /** Gives each measured row its speed relative to stock Netty's, which is null if that was not measured. */
    public static void putRatios(List<Row> rows, String figure, boolean higherIsBetter) {
        Ranking ranking = Ranking.of(rows, figure, higherIsBetter);
        Row netty = rows.stream()
                .filter(row -> row.text(Job.ALLOCATOR).equals(Allocators.NETTY))
                .findFirst()
                .orElseGet(Row::new);
        ranking.rows().forEach(row -> row.put(RATIO.key(), ranking.advantage(row, netty)));
    }

    /** 1 if nothing could be measured or an allocator read wrong bytes; other failures are only rows. */
    public static int exitCode(List<Row> rows) {
        boolean wrongBytes =
                rows.stream().anyMatch(row -> row.failure().orElse("").contains(MISMATCH));
        return wrongBytes || rows.stream().allMatch(row -> row.failure().isPresent()) ? 1 : 0;
    }

    private static Source source(Dataset data, Workload workload) throws IOException {
        long fileBytes = Files.size(data.file());
        Source source = workload.source(fileBytes, Workload.availableBytes());
        if (source != Source.FILE && fileBytes > Workload.availableBytes()) {
            throw new BadInputException(
                    "--source " + Knob.word(source) + " needs " + Units.formatBytes(fileBytes) + " of memory, and "
                            + Units.formatBytes(Workload.availableBytes()) + " is available. Use --source file.");
        }
        return source;
    }
}
