package dev.quiver.internal;

import dev.quiver.PoolStatistics;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;

/** Statistics for Arrow's own managers, which keep none: what the root allocators count, with nothing idle. */
public final class ArrowFigures {
    private ArrowFigures() {}

    public static PoolStatistics of(List<BufferAllocator> roots) {
        long liveBytes = 0;
        long peakBytes = 0;
        for (BufferAllocator root : roots) {
            liveBytes += root.getAllocatedMemory();
            peakBytes = Math.max(peakBytes, root.getPeakMemoryAllocation());
        }
        return new PoolStatistics(liveBytes, liveBytes, Math.max(peakBytes, liveBytes), 0, 0, 0, 0);
    }
}
