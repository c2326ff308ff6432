package dev.quiver.bench.job.batch;

import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.job.data.Source;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.JmhTrial;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.Outcome;
import dev.quiver.bench.measure.Sample;
import dev.quiver.bench.measure.TrialException;
import dev.quiver.bench.report.Environment;
import dev.quiver.bench.report.Row;
import dev.quiver.internal.Allocators;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/** One job on one input: the forks of each row. */
public final class Contest implements Closeable {
    /** Beside a source on the heap: the young generation, and room to load a chunk. */
    private static final long HEAP_SPARE_MIB = 160;

    /** Above this a batch takes milliseconds, and how well JMH's loop is compiled no longer matters. */
    private static final long LONG_BATCH_BYTES = 8 << 20;

    private static final Effort ONE_OPERATION = Effort.of(1, 0, 1, 1);

    private final BatchJob job;
    private final Dataset data;
    private final Dataset primer;
    private final Workload workload;

    public Contest(BatchJob job, Dataset stored, Workload given) throws IOException {
        this.job = job;
        data = stored.readAs(given.reader());
        workload = given.with(Workload.SOURCE, given.source(Files.size(data.file()), Workload.availableBytes()));
        primer = Dataset.generate(workload.primer());
    }

    public Workload workload() {
        return workload;
    }

    /**
     * Half of a short fork's time goes on loading JMH, Arrow and Jackson. One untimed fork saves those classes for the
     * rest. Where the JVM cannot do that, there is no archive and the forks only start more slowly.
     */
    public void saveClasses() throws IOException, InterruptedException {
        if (!Files.exists(archive())) {
            try {
                trial(Allocators.NETTY, primer)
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
        JmhTrial trial = adjust.apply(trial(row, data));
        return (data.largestBatchBytes() > LONG_BATCH_BYTES ? trial.warmupSlices(1) : trial)
                .run(data.isEmpty() ? ONE_OPERATION : wanted);
    }

    public Row row(Outcome<?> outcome) {
        return outcome.row(ended -> Figures.of(ended, data.checksum()));
    }

    @Override
    public void close() throws IOException {
        primer.close();
    }

    private JmhTrial trial(String row, Dataset on) throws IOException {
        Set<Knob<?>> ofFork = Set.of(Workload.SOURCE, Workload.READER, Workload.DESERIALIZER, Workload.THREADS);
        JmhTrial trial = JmhTrial.of(
                        job.getClass(),
                        job.name(),
                        workload.given().only(ofFork::contains).with(Contender.KNOB, row))
                .param("file", on.file().toAbsolutePath())
                .param("recycle", on.largestBatchBytes() * workload.threads())
                .param("primer", primer.file())
                .launcher(workload.launcher())
                .jvmFlags(Files.exists(archive()) ? List.of("-XX:SharedArchiveFile=" + archive()) : List.of());
        if (workload.given().is(Workload.SOURCE, Source.HEAP)) {
            long heapMib = (Files.size(on.file()) >> 20) * 9 / 8 + HEAP_SPARE_MIB;
            trial = trial.jvmFlags(
                    "-Xms" + heapMib + "m",
                    "-Xmx" + heapMib + "m",
                    "-Xmn48m",
                    "-XX:MaxDirectMemorySize=" + Environment.memoryBytes());
        }
        return trial.jvmFlags(workload.jvmFlags());
    }

    private Path archive() throws IOException {
        return Cleanup.folder().resolve(job.name() + ".jsa");
    }
}
