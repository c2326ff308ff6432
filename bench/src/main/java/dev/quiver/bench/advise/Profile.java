package dev.quiver.bench.advise;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The samples of processor time in some JVMs, by thread and cause. */
@SuppressWarnings("EnumOrdinal") // The counts are arrays by cause.
final class Profile {
    /** A few hundred samples a second from each busy thread, at a period that few loops share. */
    static final String OPTIONS = "event=cpu,interval=2999us,collapsed,threads,dot";

    /** Also where a program has relocated it. */
    private static final Pattern ARROW = Pattern.compile(
            "\\.(memory\\.(ArrowBuf|BaseAllocator|BufferLedger)|vector\\.[\\w.]*(Vector|Reader|Writer|Loader))|arrow\\.(vector|flight)\\.");

    private static final Pattern FLIGHT = Pattern.compile("\\.flight\\.ArrowMessage");
    private static final Pattern TRANSPORT = Pattern.compile("io\\.(grpc|netty)\\.");

    /** Done once, under any allocator. */
    private static final Pattern STARTING =
            Pattern.compile("\\.<clinit>|ClassLoader\\.loadClass|MethodHandleNatives\\.link");

    private static final Pattern COMPILER = Pattern.compile("CompileBroker::|^\\[C[12] Compiler");
    private static final Pattern COLLECTOR = Pattern.compile("^\\[(GC Thread|G1 |VM Thread|Z|Shenandoah)");

    /** With fewer, a thread's shares are noise. */
    private static final int LEAST_THREAD_SAMPLES = 50;

    /** A thread that is this part as busy as the busiest may be the one that the program waits for. */
    private static final double BUSY_SHARE = 0.5;

    private final Map<String, double[]> threads = new HashMap<>();
    private double compilerSamples;
    private double collectorSamples;

    /** Those under Arrow, in which a page fault may hide, by thread and cause. */
    private final Map<String, double[]> arrows = new HashMap<>();

    private boolean hasKernelStacks;

    /** Adds one JVM's collapsed stacks, each under its thread's name. */
    void add(List<String> lines) {
        boolean flies = lines.stream().anyMatch(line -> FLIGHT.matcher(line).find());
        for (String line : lines) {
            int space = line.lastIndexOf(' ');
            String stack = line.substring(0, space);
            long samples = Long.parseLong(line.substring(space + 1));
            hasKernelStacks |= stack.endsWith("_[k]");
            if (COMPILER.matcher(stack).find()) {
                compilerSamples += samples;
            } else if (COLLECTOR.matcher(stack).find()) {
                collectorSamples += samples;
            } else {
                String thread = stack.substring(0, stack.indexOf(';') + 1);
                boolean underArrow = (ARROW.matcher(stack).find()
                                || (flies && TRANSPORT.matcher(stack).find()))
                        && !STARTING.matcher(stack).find();
                Cause cause = underArrow ? Cause.of(stack) : Cause.REST;
                cause = cause == Cause.FLIGHT && !flies ? Cause.REST : cause;
                counts(threads, thread)[cause.ordinal()] += samples;
                counts(arrows, thread)[cause.ordinal()] += underArrow ? samples : 0;
            }
        }
    }

    boolean hasKernelStacks() {
        return hasKernelStacks;
    }

    boolean usesArrow() {
        return arrows.values().stream().anyMatch(counts -> sum(counts) > 0);
    }

    long samples() {
        return Math.round(compilerSamples + collectorSamples + sum(total(threads)));
    }

    /** Without kernel stacks a fault is booked on the code that took it. This moves that share of all samples out of Arrow's. */
    void assumeFaults(double share) {
        double part = Math.min(1, share * (double) samples() / Math.max(1, sum(total(arrows))));
        arrows.forEach((thread, under) -> {
            double[] counts = counts(threads, thread);
            for (Cause cause : Cause.values()) {
                counts[cause.ordinal()] -= part * under[cause.ordinal()];
                counts[Cause.PAGE_FAULTS.ordinal()] += part * under[cause.ordinal()];
            }
        });
    }

    double share(Cause cause) {
        double samples =
                total(threads)[cause.ordinal()] + (cause == Cause.REST ? compilerSamples + collectorSamples : 0);
        return samples / (double) Math.max(1, samples());
    }

    /**
     * The speed-up if those causes cost nothing: that of the program's threads together or of any busy one, whichever is more,
     * but no more than the thread allows that has most left to do. The JIT works beside them. The collector's time goes too,
     * where a cause makes garbage.
     */
    double mostGain(Set<Cause> gone) {
        double[] all = total(threads);
        double busiest =
                threads.values().stream().mapToDouble(Profile::sum).max().orElse(0);
        double gain = Stream.concat(
                        Stream.of(all),
                        threads.values().stream()
                                .filter(counts -> sum(counts) >= Math.max(LEAST_THREAD_SAMPLES, BUSY_SHARE * busiest)))
                .mapToDouble(counts -> sum(counts) / left(counts, gone))
                .max()
                .orElseThrow();
        double mostLeft = threads.keySet().stream()
                .filter(thread -> sum(counts(arrows, thread)) > 0)
                .mapToDouble(thread -> left(counts(threads, thread), gone))
                .max()
                .orElse(1);
        double garbage = gone.stream()
                .filter(cause -> !cause.fastPath.isEmpty())
                .mapToDouble(cause -> all[cause.ordinal()])
                .sum();
        return Math.max(
                1,
                Math.min(gain, sum(all) / mostLeft)
                        * (1 + Math.min(collectorSamples, garbage) / Math.max(1, sum(all))));
    }

    private static double left(double[] counts, Set<Cause> gone) {
        return Math.max(
                1,
                sum(counts)
                        - gone.stream()
                                .mapToDouble(cause -> counts[cause.ordinal()])
                                .sum());
    }

    private static double[] counts(Map<String, double[]> byThread, String thread) {
        return byThread.computeIfAbsent(thread, key -> new double[Cause.values().length]);
    }

    private static double[] total(Map<String, double[]> byThread) {
        return IntStream.range(0, Cause.values().length)
                .mapToDouble(cause -> byThread.values().stream()
                        .mapToDouble(counts -> counts[cause])
                        .sum())
                .toArray();
    }

    private static double sum(double[] counts) {
        return DoubleStream.of(counts).sum();
    }
}
