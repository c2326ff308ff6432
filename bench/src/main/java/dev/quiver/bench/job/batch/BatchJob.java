package dev.quiver.bench.job.batch;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Warmup;

/**
 * A job on record batches, which {@code compare} and {@code sweep} run under each allocator. A job is also its JMH
 * benchmark: its method of the job's name calls {@link Cursor#step}, and the counter {@code gigabits} gives Gbps.
 */
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
@Fork(3)
@Warmup(iterations = 1, time = 1)
@Measurement(iterations = 3, time = 1)
public abstract class BatchJob {
    /** Also that of its benchmark method. */
    public abstract String name();

    /** In a fork: readies what no allocator is to pay for, such as the source. */
    public abstract Work load(Stage stage) throws IOException;
}
