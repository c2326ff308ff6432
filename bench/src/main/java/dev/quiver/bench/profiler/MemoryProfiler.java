package dev.quiver.bench.profiler;

import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.Usage;
import java.util.Collection;
import java.util.List;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.ScalarResult;

/**
 * A JMH profiler for page faults, kernel time and resident size that needs neither {@code perf} nor root. Use it in any
 * benchmark with {@code -prof dev.quiver.bench.profiler.MemoryProfiler}.
 *
 * <p>The counts are the whole process's over each iteration, so they include helper threads, the compiler and the
 * collector; {@code -XX:+AlwaysPreTouch} keeps the heap's faults out. They come from {@code getrusage} and
 * {@code /proc}, and on systems other than Linux the profiler reports nothing.
 */
public final class MemoryProfiler implements InternalProfiler {
    /** Minor and major page faults a second. */
    public static final String FAULTS_PER_SECOND = "mem.faults";

    /** Page faults per benchmark operation. */
    public static final String FAULTS_PER_OP = "mem.faults.norm";

    /** The kernel's share of the CPU time, from 0 to 1. */
    public static final String KERNEL_SHARE = "mem.kernel.share";

    /** Resident bytes at the end of the iteration. */
    public static final String RESIDENT = "mem.resident";

    /** The most resident bytes since the fork started. */
    public static final String PEAK_RESIDENT = "mem.resident.peak";

    /** Anonymous bytes in huge pages at the end of the iteration. */
    public static final String HUGE = "mem.resident.huge";

    private Usage before = Usage.ofProcess();
    private long beforeNanos;

    /** JMH calls this. */
    public MemoryProfiler() {}

    @Override
    public String getDescription() {
        return "Page faults, kernel share of CPU and resident size, without perf or root (Linux)";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        before = Usage.ofProcess();
        beforeNanos = System.nanoTime();
    }

    @Override
    public Collection<? extends Result<?>> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        if (!Usage.available()) {
            return List.of();
        }
        Usage used = Usage.ofProcess().since(before);
        double seconds = (System.nanoTime() - beforeNanos) / 1e9;
        double cpuNanos = (double) Math.max(1, used.cpuNanos());
        double ops = (double) Math.max(1, result.getMetadata().getAllOps());
        return List.of(
                new ScalarResult(FAULTS_PER_SECOND, used.faults() / seconds, "faults/s", AggregationPolicy.AVG),
                new ScalarResult(FAULTS_PER_OP, used.faults() / ops, "faults/op", AggregationPolicy.AVG),
                new ScalarResult(KERNEL_SHARE, used.kernelNanos() / cpuNanos, "of CPU", AggregationPolicy.AVG),
                bytes(RESIDENT, ProcFiles.residentBytes()),
                bytes(PEAK_RESIDENT, ProcFiles.peakResidentBytes()),
                bytes(HUGE, ProcFiles.hugePageBytes()));
    }

    private static ScalarResult bytes(String label, long bytes) {
        return new ScalarResult(label, (double) bytes, "B", AggregationPolicy.MAX);
    }
}
