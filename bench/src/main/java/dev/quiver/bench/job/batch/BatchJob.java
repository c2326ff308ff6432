package dev.quiver.bench.job.batch;

import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.job.data.ReaderStyle;
import dev.quiver.bench.job.data.StockReading;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.JmhTrial;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Column;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * A job on record batches, which {@code compare} and {@code sweep} run under each allocator. A job is also its JMH
 * benchmark: its method of the job's name calls {@link Cursor#step}, and the counter {@code gigabits} gives Gbps.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
@Fork(3)
@Warmup(iterations = 1, time = 1)
@Measurement(iterations = 3, time = 1)
public abstract class BatchJob {
    /** What {@code --job} calls it. */
    public final String name;

    /** How a title starts: "Reading". */
    public final String doing;

    /** Which of {@link Workload#OF_SOME_JOBS} it obeys. */
    public final Set<Knob<?>> knobs;

    /** The rows beside the allocators that it can run. */
    public final List<String> extraRows;

    /** How to read its figures. */
    public final String note;

    protected BatchJob(String name, String doing, Set<Knob<?>> knobs, List<String> extraRows, String note) {
        this.name = name;
        this.doing = doing;
        this.knobs = knobs;
        this.extraRows = extraRows;
        this.note = note;
    }

    /** In a fork: readies what no allocator is to pay for, such as the source. */
    public abstract Work load(JobSetup stage) throws IOException;

    /** Whether it works on a file as that is stored. The others get the same batches uncompressed. */
    public boolean readsStoredData() {
        return false;
    }

    /**
     * Before any fork: makes the data ready for the job, and finds the checksum that is due.
     *
     * @throws BadInputException if the job does not suit them
     */
    public Input prepare(Dataset data, Workload workload) throws IOException {
        StockReading.whyMisreads(data, Dataset.ALL_BATCHES, ReaderStyle.CHECKSUM)
                .ifPresent(why -> {
                    throw new BadInputException("Arrow cannot load the batches of " + data.name() + " (" + why
                            + "), so it does not suit --job " + name + ".");
                });
        return new Input(data, data.checksum(), workload);
    }

    /**
     * Whether its forks take so long that fewer rows are run by default.
     *
     * @param stored the user's file, if it works on that as it is
     */
    public boolean isSlow(Optional<Dataset> stored, Workload workload) {
        return false;
    }

    /** Whether a fork does the job on a small file first. */
    public boolean primes() {
        return true;
    }

    /** Whether a second process takes part, whose allocator the figures do not cover. */
    public boolean hasServer() {
        return false;
    }

    /** Whether it does I/O, so that the kernel's time is not all page faults. */
    public boolean callsKernel(Workload workload) {
        return true;
    }

    /** A command's usual effort, as this job needs it. */
    public Effort effort(Effort usual) {
        return usual;
    }

    public JmhTrial adjust(JmhTrial trial) {
        return trial;
    }

    /** Its own figures, each a metric of that key. */
    public List<Column> columns() {
        return List.of();
    }

    /** What it does with the time that is neither the kernel's, a codec's nor the checksum's. */
    public String copying() {
        return "allocating and copying";
    }

    @Override
    public final String toString() {
        return name;
    }
}
