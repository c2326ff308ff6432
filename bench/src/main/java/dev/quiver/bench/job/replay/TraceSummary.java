package dev.quiver.bench.job.replay;

import dev.quiver.tracing.internal.file.TraceReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/**
 * What one pass over a trace, or over its start, shows without allocating anything.
 *
 * @param threads counted up to one more than a replay gives a thread of its own
 * @param allocatedBytes stops at {@link Long#MAX_VALUE}
 */
public record TraceSummary(
        long events,
        long allocations,
        int threads,
        long micros,
        long allocatedBytes,
        long peakLiveBytes,
        long peakOpenBuffers,
        long openAtEndBytes,
        long foreignPeakBytes,
        boolean cutShort) {

    public static TraceSummary of(Path trace) throws IOException {
        return ofStart(trace, Long.MAX_VALUE, Long.MAX_VALUE);
    }

    /** Stops after that many events, or once that many bytes have been allocated. */
    public static TraceSummary ofStart(Path trace, long maxEvents, long maxBytes) throws IOException {
        try (TraceReader reader = TraceReader.open(trace)) {
            Set<Long> threads = new HashSet<>();
            long events = 0;
            long allocations = 0;
            long allocatedBytes = 0;
            long peakLiveBytes = 0;
            long peakOpenBuffers = 0;
            while (events < maxEvents && allocatedBytes <= maxBytes && reader.next()) {
                events++;
                if (threads.size() <= Relay.MAX_THREADS) {
                    threads.add(reader.thread());
                }
                if (reader.isAllocation()) {
                    allocations++;
                    allocatedBytes += Math.min(reader.sizeBytes(), Long.MAX_VALUE - allocatedBytes);
                    peakLiveBytes = Math.max(peakLiveBytes, reader.liveBytes());
                    peakOpenBuffers = Math.max(peakOpenBuffers, allocations - (events - allocations));
                }
            }
            return new TraceSummary(
                    events,
                    allocations,
                    threads.size(),
                    reader.micros(),
                    allocatedBytes,
                    peakLiveBytes,
                    peakOpenBuffers,
                    reader.liveBytes(),
                    reader.foreignPeakBytes(),
                    reader.wasCutShort());
        }
    }
}
