package dev.quiver.bench.job.flight;

import dev.quiver.bench.job.batch.BatchJob;
import dev.quiver.bench.job.batch.Cursor;
import dev.quiver.bench.job.batch.HeldBatches;
import dev.quiver.bench.job.batch.Input;
import dev.quiver.bench.job.batch.JobSetup;
import dev.quiver.bench.job.batch.Pyarrow;
import dev.quiver.bench.job.batch.Work;
import dev.quiver.bench.job.batch.Worker;
import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.job.data.Generator;
import dev.quiver.bench.job.data.Tally;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.JmhTrial;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.text.Units;
import dev.quiver.ipc.ArrowFiles;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.Control;

/**
 * The fork is a Flight client, and starts its server in a second JVM under the same allocator. An operation is a DoGet
 * of all the data and then a DoPut of the same, so that one warm-up serves both calls.
 */
public class FlightBenchmark extends BatchJob {
    static final Column DO_GET = Column.higher("doGetGbps", "DoGet", Unit.NUMBER);
    static final Column DO_PUT = Column.higher("doPutGbps", "DoPut", Unit.NUMBER);
    static final Column SERVER_PEAK = Column.of("serverPeakResidentBytes", "Server's peak", Unit.BYTES);

    /** Each JVM's compiler works on gRPC for over ten seconds, so everything takes this many times a reader's time. */
    private static final int SLOWER = 8;

    public FlightBenchmark() {
        super(
                "flight",
                "Flight calls with",
                Set.of(),
                List.of(Pyarrow.ROW),
                "flight takes turns at DoGet and DoPut with a server in a second JVM on loopback. Both have the row's allocator"
                        + " and the JVM's own heap sizes, hold all the batches, send as fast as the other side is ready, and read every byte that they receive. Faults, kernel"
                        + " share and resident sizes are the client's, and its cold pass includes loading the batches and compiling.");
    }

    @Benchmark
    public long flight(Cursor cursor, Cursor.Throughput throughput, Control control) throws IOException {
        return cursor.step(throughput, control);
    }

    @Override
    public List<Column> columns() {
        return List.of(DO_GET, DO_PUT, SERVER_PEAK);
    }

    @Override
    public String copying() {
        return "gRPC and copying";
    }

    @Override
    public boolean isSlow(Optional<Dataset> stored, Workload workload) {
        return true;
    }

    /** The primer would need a server of its own. */
    @Override
    public boolean primes() {
        return false;
    }

    @Override
    public boolean hasServer() {
        return true;
    }

    @Override
    public Effort effort(Effort usual) {
        return new Effort(
                usual.forks(),
                usual.warmup().multipliedBy(2L * SLOWER),
                usual.longestWarmup().multipliedBy(SLOWER),
                usual.iterations(),
                usual.iterationTime().multipliedBy(SLOWER / 2));
    }

    /** Each message passes through the heap, so a small one would measure the collector. */
    @Override
    public JmhTrial adjust(JmhTrial trial) {
        return trial.jvmFlags(JmhTrial.OWN_HEAP);
    }

    @Override
    public Input prepare(Dataset data, Workload workload) throws IOException {
        if (data.largestBatchBytes() > Generator.MAX_COLUMN_BYTES) {
            throw new BadInputException("A Flight message ends at 2 GiB, and " + data.name() + " has a batch of "
                    + Units.formatBytes(data.largestBatchBytes()) + ". Give a smaller --batch-size.");
        }

        return super.prepare(data, workload);
    }

    @Override
    public Work load(JobSetup stage) throws IOException {
        ServerProcess server = new ServerProcess(stage);
        return new Work() {
            @Override
            public Worker worker(BufferAllocator allocator, Tally tally) throws IOException {
                return new Caller(
                        server.location(), new HeldBatches(ArrowFiles.open(stage.file(), allocator)), allocator, tally);
            }

            @Override
            public void close() throws IOException {
                server.close();
            }
        };
    }
}
