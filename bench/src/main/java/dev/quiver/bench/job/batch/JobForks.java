package dev.quiver.bench.job.batch;

import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.job.data.Deserializer;
import dev.quiver.bench.job.data.Source;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.measure.ColdStart;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.JmhTrial;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.Outcome;
import dev.quiver.bench.measure.Sample;
import dev.quiver.bench.measure.TrialException;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.os.JvmFlags;
import dev.quiver.internal.settings.Allocators;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One job on one input: the forks of each row. */
public final class JobForks implements Closeable {
    /** Beside a source on the heap: the young generation, and room to load a chunk. */
    private static final long HEAP_SPARE_MIB = 160;

    /** Above this a batch takes milliseconds, and how well JMH's loop is compiled no longer matters. */
    private static final long LONG_BATCH_BYTES = 1 << 20;

    /** The job has warmed itself up by then, and this is for JMH's own loop. */
    private static final long JMH_WARMUP_MILLIS = 100;

    /** The most that a job holds at once: a vector that doubles has its old and its new buffer. */
    private static final int COLD_BATCHES = 3;

    /** Twice the time after which Quiver's pools give idle memory back. */
    public static final Duration REST = Duration.ofSeconds(10);

    public static final String REST_NOTE = "Once idle: the resident size of one more fork, " + REST.toSeconds()
            + " s after it has freed its last buffer.";

    private static final Effort ONE_OPERATION = Effort.of(1, 0, 1, 1);

    private final BatchJob job;
    private final Input input;
    private final Input primer;

    /** Whether only stock Arrow's row has Arrow's reader, as that cannot select. */
    private final boolean othersSelect;

    /** Owns the data. */
    public JobForks(BatchJob job, Dataset data, Workload workload) throws IOException {
        this.job = job;
        input = job.prepare(data, workload);
        othersSelect =
                workload.given().has(Workload.SELECT) && !workload.given().has(Workload.DESERIALIZER);
        primer = Input.primer(job, input.workload());
    }

    public Input input() {
        return input;
    }

    /**
     * Half of a short fork's time goes on loading JMH, Arrow and Jackson. One untimed fork saves those classes for the
     * rest. Where the JVM cannot do that, there is no archive and the forks only start more slowly.
     */
    public void saveClasses() throws IOException, InterruptedException {
        if (!Files.exists(archive())) {
            try {
                trial(Allocators.NETTY, primer)
                        .param("recycle", 1)
                        .jvmFlags("-XX:ArchiveClassesAtExit=" + archive(), "-XX:TieredStopAtLevel=1")
                        .run(ONE_OPERATION);
            } catch (TrialException e) {
                // If the cause lasts, the rows will show it.
            }
        }
    }

    /** Runs one fork of a row. */
    public Sample run(String row, Effort wanted, UnaryOperator<JmhTrial> adjust)
            throws TrialException, IOException, InterruptedException {
        Effort effort = input.data().isEmpty() ? ONE_OPERATION : wanted;
        long coldBytes = COLD_BATCHES
                * input.data().largestBatchBytes()
                * input.workload().threads();
        JmhTrial trial = adjust.apply(trial(row, input)
                .param("recycle", ColdStart.bounded(coldBytes))
                .param("warmup", effort.warmup())
                .param("longestWarmup", effort.longestWarmup()));
        return run(row, trial, effort);
    }

    /** Runs one fork that times nothing, and waits at its end. */
    public Sample rest(String row) throws TrialException, IOException, InterruptedException {
        return run(row, trial(row, input).param("rest", REST), ONE_OPERATION);
    }

    /** The memory that one fork of a row took, its server and its source included. */
    public double processBytes(Row row) {
        Stream<Column> sizes = Stream.concat(Stream.of(Figures.PEAK_RESIDENT), job.columns().stream())
                .filter(column -> column.unit() == Unit.BYTES);
        return sizes.mapToDouble(column -> row.number(column.key())).sum()
                + (input.workload().given().is(Workload.SOURCE, Source.HEAP)
                        ? input.data().dataBytes()
                        : 0);
    }

    private Sample run(String row, JmhTrial trial, Effort effort)
            throws TrialException, IOException, InterruptedException {
        if (Contender.of(row).is(Pyarrow.ROW)) {
            return Pyarrow.run(job, input, trial, effort);
        }
        boolean longOperations = input.data().largestBatchBytes() > LONG_BATCH_BYTES
                || effort.warmup().isZero()
                || !job.primes();
        return (longOperations ? trial.warmupSlices(1) : trial)
                .run(Effort.of(
                        1,
                        longOperations ? 0 : JMH_WARMUP_MILLIS,
                        effort.iterations(),
                        effort.iterationTime().toMillis()));
    }

    public Row row(String name, Outcome<?> outcome) {
        return outcome.row(ended -> Figures.of(ended, job, of(name, input)));
    }

    private Input of(String row, Input on) {
        return othersSelect && !Contender.of(row).is(Allocators.NETTY)
                ? new Input(
                        on.data(),
                        on.mostBatches(),
                        on.checksum(),
                        on.workload().with(Workload.DESERIALIZER, Deserializer.QUIVER),
                        on.notes())
                : on;
    }

    @Override
    public void close() throws IOException {
        input.data().close();
        primer.data().close();
    }

    private JmhTrial trial(String row, Input on) throws IOException {
        Workload workload = of(row, on).workload();
        Set<Knob<?>> ofFork = Set.of(
                Workload.CODEC,
                Workload.SOURCE,
                Workload.READER,
                Workload.DESERIALIZER,
                Workload.SELECT,
                Workload.THREADS);
        JmhTrial trial = JmhTrial.of(
                        job.getClass(),
                        job.name,
                        workload.given()
                                .only(ofFork::contains)
                                .with(Contender.KNOB, Contender.of(row).capped().name()))
                .param("file", on.data().file().toAbsolutePath())
                .param("batches", on.mostBatches())
                .param("primer", primer.data().file())
                .launcher(workload.launcher())
                .jvmFlags(Files.exists(archive()) ? List.of("-XX:SharedArchiveFile=" + archive()) : List.of());
        if (workload.given().is(Workload.SOURCE, Source.HEAP)) {
            long heapMib = (Files.size(on.data().file()) >> 20) * 9 / 8 + HEAP_SPARE_MIB;
            trial = trial.jvmFlags(
                    "-Xms" + heapMib + "m",
                    "-Xmx" + heapMib + "m",
                    "-Xmn48m",
                    "-XX:MaxDirectMemorySize=" + JvmFlags.memoryBytes());
        }
        return job.adjust(trial).jvmFlags(workload.jvmFlags());
    }

    private Path archive() throws IOException {
        return Cleanup.folder().resolve(job.name + ".jsa");
    }
}
