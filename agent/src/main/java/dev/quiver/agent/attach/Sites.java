package dev.quiver.agent.attach;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Adds samples up by stack. Nothing tells it of a release, so it asks each buffer's manager when it needs to know. */
final class Sites {
    /** Bounds what recursion could add to the program's heap. */
    private static final int MOST_STACKS = 2000;

    private static final int FIRST_PRUNING_AT = 256;

    private static final class Site {
        final String arrowPackage;
        double buffers;
        double allocatedBytes;
        double earlyBytes;
        double liveBytes;
        int liveSamples;
        boolean estimated;

        Site(String arrowPackage) {
            this.arrowPackage = arrowPackage;
        }
    }

    private record Open(Object manager, Site site, double bytes, long bornMillis) {}

    private final FieldReader reader;
    private final Map<List<StackTraceElement>, Site> sites = new HashMap<>();
    private final List<Open> open = new ArrayList<>();
    private int pruningAt = FIRST_PRUNING_AT;

    Sites(FieldReader reader) {
        this.reader = reader;
    }

    /** Also shows the allocator of each new sample. */
    void drain(Sampler sampler, long nowMillis, Consumer<Object> allocators) {
        for (Sampler.Sample sample; (sample = sampler.poll()) != null; ) {
            Object ledger = reader.call(sample.buffer(), "getReferenceManager");
            allocators.accept(reader.call(ledger, "getAllocator"));
            Object manager = reader.call(ledger, "getAllocationManager");
            List<StackTraceElement> frames = List.of(sample.origin().getStackTrace());
            Site site = sites.computeIfAbsent(
                    sites.size() < MOST_STACKS || sites.containsKey(frames) ? frames : List.of(),
                    key -> new Site(ledger.getClass().getPackageName().replaceFirst("[^.]*$", "")));
            double bytes = sample.buffers() * (double) reader.number(manager, "getSize");
            site.buffers += sample.buffers();
            site.allocatedBytes += bytes;
            site.estimated |= sample.buffers() > 1;
            open.add(new Open(manager, site, bytes, nowMillis));
        }
        if (open.size() >= pruningAt) {
            prune();
        }
    }

    /** Of the buffers that were seen and are open, those that no factory made. */
    long foreignBytes() {
        prune();
        return (long) open.stream()
                .filter(buffer -> buffer.manager.getClass().getName().endsWith(Breakdown.FOREIGN_MANAGER))
                .mapToDouble(Open::bytes)
                .sum();
    }

    /** What is open and was seen before {@code halfMillis} is early. */
    List<Map<String, Object>> finish(long halfMillis) {
        prune();
        for (Open buffer : open) {
            buffer.site.liveSamples++;
            buffer.site.liveBytes += buffer.bytes;
            buffer.site.earlyBytes += buffer.bornMillis < halfMillis ? buffer.bytes : 0;
        }
        List<Map<String, Object>> rows = new ArrayList<>();
        sites.forEach((frames, site) -> rows.add(Map.of(
                "frames",
                frames,
                "arrowPackage",
                site.arrowPackage,
                "liveSamples",
                site.liveSamples,
                "estimated",
                site.estimated,
                "buffers",
                Math.round(site.buffers),
                "allocatedBytes",
                Math.round(site.allocatedBytes),
                "earlyBytes",
                Math.round(site.earlyBytes),
                "liveBytes",
                Math.round(site.liveBytes))));
        return rows;
    }

    private void prune() {
        open.removeIf(buffer -> reader.field(buffer.manager, "owningLedger") == null);
        pruningAt = Math.max(FIRST_PRUNING_AT, 2 * open.size());
    }
}
