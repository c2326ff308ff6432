package dev.quiver.tracing.internal;

import dev.quiver.internal.diagnostics.Stack;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Allocated bytes by stack, and the samples that were open at the peak.
 *
 * <p>Naming a stack's frames takes as long as reading half a megabyte, so it waits until the profile is written. Until
 * then the samples lie in a reservoir. When that is full, a floor is set at a fixed fraction of all bytes so far, and
 * each lighter sample stays with the chance {@code weight / floor} and then weighs {@code floor}. Sums remain unbiased,
 * and their error is a small share of the graph's width however long the run.
 */
final class Profile {
    /** A few MiB of stacks. Thinning leaves half, which puts a frame's standard error under 2% of the total. */
    private static final int RESERVOIR = 4096;

    /** Bounds the memory of an exact profile under recursion, where stacks never repeat. */
    private static final int MAX_STACKS = 10_000;

    /** Copying the open samples only at each rise of a twentieth keeps all the copying linear in the peak. */
    private static final int PEAK_STEP_DIVISOR = 20;

    /** So few open samples are cheap to copy at every rise, which makes the peak exact. */
    private static final int FEW_SAMPLES = 256;

    private record Charge(Throwable origin, long bytes) {}

    private final boolean exact;
    private final Map<String, Long> named = new HashMap<>();
    private List<Charge> reservoir = new ArrayList<>();
    private long floorBytes;
    private volatile List<Sample> peak = List.of();
    private volatile long nextPeakAboveBytes;

    /** An exact profile names its samples when the reservoir is full, and drops none. */
    Profile(boolean exact) {
        this.exact = exact;
    }

    synchronized void add(Sample sample) {
        if (reservoir.size() >= RESERVOIR) {
            makeRoom();
        }
        offer(sample.origin(), sample.weightBytes());
    }

    boolean isNewPeak(long openBytes) {
        return openBytes > nextPeakAboveBytes;
    }

    void setPeak(List<Sample> open, long openBytes) {
        peak = open;
        nextPeakAboveBytes = openBytes + (open.size() < FEW_SAMPLES ? 0 : openBytes / PEAK_STEP_DIVISOR);
    }

    /** Bytes by collapsed stack. */
    Map<String, Long> allocated() {
        Map<String, Long> bytes;
        List<Charge> charges;
        synchronized (this) {
            bytes = new TreeMap<>(named);
            charges = List.copyOf(reservoir);
        }
        name(charges, bytes);
        return bytes;
    }

    List<Sample> peak() {
        return peak;
    }

    private void offer(Throwable origin, long bytes) {
        if (ThreadLocalRandom.current().nextDouble() * floorBytes < bytes) {
            reservoir.add(new Charge(origin, Math.max(bytes, floorBytes)));
        }
    }

    private void makeRoom() {
        List<Charge> full = reservoir;
        reservoir = new ArrayList<>();
        if (exact) {
            name(full, named);
        } else {
            floorBytes = full.stream().mapToLong(Charge::bytes).sum() / (RESERVOIR / 2);
            full.forEach(charge -> offer(charge.origin(), charge.bytes()));
        }
    }

    private static void name(List<Charge> charges, Map<String, Long> bytes) {
        for (Charge charge : charges) {
            String stack = Stack.of(charge.origin()).collapsed();
            boolean fits = bytes.size() < MAX_STACKS || bytes.containsKey(stack);
            bytes.merge(fits ? stack : "other_stacks", charge.bytes(), Long::sum);
        }
    }
}
