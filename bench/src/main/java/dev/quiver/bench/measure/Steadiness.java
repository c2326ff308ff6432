package dev.quiver.bench.measure;

import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Warms a job up until its speed is steady. Time is cut into windows; the speed is steady once the last two are level
 * with the two before, and the compiler was all but idle in them. Speed alone would not do: it stands still between
 * two tiers of compilation too.
 */
public final class Steadiness {
    /** So that a job can be found steady as soon as its least warm-up ends. */
    private static final int WINDOWS_IN_LEAST = 4;

    /** A little above what windows of a warm job differ by on a shared machine. */
    private static final double LEVEL_FACTOR = 1.07;

    /** The share of the time that the compiler may have worked for. */
    private static final double MOST_COMPILING = 0.2;

    /** Does one operation, and returns how much work that was. */
    @FunctionalInterface
    public interface Step {
        long run() throws IOException;
    }

    private record Mark(long nanos, long work, long compilerNanos) {}

    private final LongSupplier clockNanos;
    private final LongSupplier compilerNanos;

    Steadiness(LongSupplier clockNanos, LongSupplier compilerNanos) {
        this.clockNanos = clockNanos;
        this.compilerNanos = compilerNanos;
    }

    public static Steadiness inThisJvm() {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        return new Steadiness(
                System::nanoTime, () -> compiler == null ? 0 : compiler.getTotalCompilationTime() * 1_000_000);
    }

    /** Returns whether the speed became steady before {@code longest} had passed. */
    public boolean warmUp(Duration least, Duration longest, Step step) throws IOException {
        List<Mark> marks = new ArrayList<>(List.of(mark(0)));
        long startNanos = marks.get(0).nanos;
        long work = 0;
        while (true) {
            long windowEndNanos = marks.get(marks.size() - 1).nanos + least.toNanos() / WINDOWS_IN_LEAST;
            do {
                work += step.run();
            } while (clockNanos.getAsLong() - windowEndNanos < 0);
            marks.add(mark(work));
            long nanos = clockNanos.getAsLong() - startNanos;
            if (nanos >= least.toNanos() && isSteady(marks)) {
                return true;
            }
            if (nanos >= longest.toNanos()) {
                return false;
            }
        }
    }

    /** Where operations are so long that there are under four windows, one is set against one. */
    private static boolean isSteady(List<Mark> marks) {
        int last = marks.size() - 1;
        int half = Math.min(WINDOWS_IN_LEAST, last) / 2;
        Mark start = marks.get(last - 2 * half);
        Mark middle = marks.get(last - half);
        Mark end = marks.get(last);
        double change = speed(middle, end) / speed(start, middle);
        return change < LEVEL_FACTOR
                && change > 1 / LEVEL_FACTOR
                && end.compilerNanos - middle.compilerNanos < MOST_COMPILING * (end.nanos - middle.nanos);
    }

    private static double speed(Mark from, Mark to) {
        return (double) (to.work - from.work) / (to.nanos - from.nanos);
    }

    private Mark mark(long work) {
        return new Mark(clockNanos.getAsLong(), work, compilerNanos.getAsLong());
    }
}
