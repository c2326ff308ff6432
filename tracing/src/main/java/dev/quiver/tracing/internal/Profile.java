package dev.quiver.tracing.internal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Allocated bytes by stack, and the samples that were open at the peak.
 *
 * <p>Naming a stack's frames costs more than reading a small batch. So a long run thins its samples: each is kept with
 * the chance {@code weight / floor} and then weighs {@code floor}, a fixed fraction of all bytes so far. Sums stay
 * unbiased, their error stays a small share of the graph's width, and the work grows only as the run's logarithm.
 */
final class Profile {
    /** This many samples are counted exactly. After them, a frame's standard error is under 1% of the total. */
    static final int RESOLUTION = 4096;

    /** Bounds the memory under recursion, where stacks never repeat. */
    private static final int MAX_STACKS = 10_000;

    /** Copying the open samples only at each rise of a twentieth keeps all the copying linear in the peak. */
    private static final int PEAK_STEP_DIVISOR = 20;

    /** So few open samples are cheap to copy at every rise, which makes the peak exact. */
    private static final int FEW_SAMPLES = 256;

    private final boolean thinned;
    private final Map<Stack, Long> allocated = new HashMap<>();
    private long bytesInOtherStacks;
    private long sampleCount;
    private long totalBytes;
    private volatile List<Sample> peak = List.of();
    private volatile long nextPeakAboveBytes;

    Profile(boolean thinned) {
        this.thinned = thinned;
    }

    void add(Sample sample) {
        long floorBytes = count(sample.weightBytes());
        if (ThreadLocalRandom.current().nextDouble() * floorBytes < sample.weightBytes()) {
            charge(sample.stack(), Math.max(sample.weightBytes(), floorBytes));
        }
    }

    boolean isNewPeak(long openBytes) {
        return openBytes > nextPeakAboveBytes;
    }

    void setPeak(List<Sample> open, long openBytes) {
        peak = open;
        nextPeakAboveBytes = openBytes + (open.size() < FEW_SAMPLES ? 0 : openBytes / PEAK_STEP_DIVISOR);
    }

    /** Bytes by collapsed stack. */
    synchronized Map<String, Long> allocated() {
        Map<String, Long> bytes = new TreeMap<>();
        allocated.forEach((stack, sum) -> bytes.merge(stack.collapsed(), sum, Long::sum));
        if (bytesInOtherStacks > 0) {
            bytes.put("other_stacks", bytesInOtherStacks);
        }
        return bytes;
    }

    List<Sample> peak() {
        return peak;
    }

    private synchronized long count(long weightBytes) {
        totalBytes += weightBytes;
        return thinned && ++sampleCount > RESOLUTION ? totalBytes / RESOLUTION : 0;
    }

    private synchronized void charge(Stack stack, long bytes) {
        if (allocated.size() < MAX_STACKS || allocated.containsKey(stack)) {
            allocated.merge(stack, bytes, Long::sum);
        } else {
            bytesInOtherStacks += bytes;
        }
    }
}
