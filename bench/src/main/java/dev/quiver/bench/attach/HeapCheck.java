package dev.quiver.bench.attach;

import static dev.quiver.internal.text.Units.formatBytes;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Refuses a target whose heap could not hold a watch. It asks only what the JVM answers without its heap. */
final class HeapCheck {
    /** For the agent's classes, the search for allocators, and the samples. */
    private static final long NEEDED_BYTES = 16 << 20;

    /** A full collection of a larger heap is a pause that a server would notice. */
    private static final long MOST_COLLECTED_BYTES = 1 << 30;

    private static final Pattern MOST = Pattern.compile("-XX:MaxHeapSize=(\\d+)");

    /** A survivor space takes no new object, so it counts as full. */
    private static final Pattern TAKEN = Pattern.compile("(?:used |to +space |(?=\\d+[BKMG] used))(\\d+)([BKMG])");

    private HeapCheck() {}

    static void check(Target target) throws InterruptedException {
        Matcher flag = MOST.matcher(target.diagnose("VM.flags"));
        long mostBytes = flag.find() ? Long.parseLong(flag.group(1)) : Long.MAX_VALUE;
        long freeBytes = freeBytes(target.diagnose("GC.heap_info"), mostBytes);
        if (freeBytes < NEEDED_BYTES && mostBytes <= MOST_COLLECTED_BYTES) {
            target.diagnose("GC.run");
            freeBytes = freeBytes(target.diagnose("GC.heap_info"), mostBytes);
        }
        if (freeBytes < NEEDED_BYTES) {
            throw target.refusal("has about " + formatBytes(freeBytes) + " of its heap free, and a watch needs "
                    + formatBytes(NEEDED_BYTES) + ". Nothing was loaded into it"
                    + (mostBytes > MOST_COLLECTED_BYTES
                            ? ". If the rest is garbage, try again after its next collection"
                            : ""));
        }
    }

    /** Collectors leave a little between objects unused, and Shenandoah keeps a twentieth back to move them into. */
    private static long freeBytes(String heapInfo, long mostBytes) {
        long takenBytes = TAKEN.matcher(heapInfo.replaceFirst("(?s)Metaspace.*", ""))
                .results()
                .mapToLong(size -> Long.parseLong(size.group(1)) << (10 * "BKMG".indexOf(size.group(2))))
                .sum();
        return Math.max(0, mostBytes - takenBytes - mostBytes / (heapInfo.contains("Shenandoah") ? 16 : 256));
    }
}
