package dev.quiver.internal.os;

/** What {@code getrusage} counts. All zero where {@link #available()} is false. */
public record Usage(long userNanos, long kernelNanos, long minorFaults, long majorFaults) {
    private static final int SELF = 0;
    private static final int CHILDREN = -1;
    private static final int THREAD = 1;

    /** Linux counts time in /proc in these, whatever its timer. */
    private static final long TICK_NANOS = 10_000_000;

    /** {@code struct rusage} is two timevals and fourteen longs. */
    private static final int STRUCT_LONGS = 18;

    public static boolean available() {
        return Libc.whyUnavailable() == null;
    }

    public static Usage ofProcess() {
        return of(SELF);
    }

    public static Usage ofThread() {
        return of(THREAD);
    }

    /** Of all children that have ended and been waited for. */
    public static Usage ofChildren() {
        return of(CHILDREN);
    }

    /** Of any process and the children that it has waited for, from {@link ProcFiles#stat}. */
    public static Usage ofStat(String stat) {
        // The process's name may hold anything. From the eighth field after it, each count is followed by its
        // children's.
        String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1);
        long[] counts = new long[4];
        for (int field = 7; field < 15 && field < fields.length; field++) {
            counts[field < 11 ? (field - 7) / 2 : 2 + (field - 11) % 2] += Long.parseLong(fields[field]);
        }
        return new Usage(counts[2] * TICK_NANOS, counts[3] * TICK_NANOS, counts[0], counts[1]);
    }

    public Usage plus(Usage other) {
        return new Usage(
                userNanos + other.userNanos,
                kernelNanos + other.kernelNanos,
                minorFaults + other.minorFaults,
                majorFaults + other.majorFaults);
    }

    public long cpuNanos() {
        return userNanos + kernelNanos;
    }

    public long faults() {
        return minorFaults + majorFaults;
    }

    public Usage since(Usage earlier) {
        return new Usage(
                userNanos - earlier.userNanos,
                kernelNanos - earlier.kernelNanos,
                minorFaults - earlier.minorFaults,
                majorFaults - earlier.majorFaults);
    }

    private static Usage of(int who) {
        long[] struct = new long[STRUCT_LONGS];
        if (available() && Libc.getrusage(who, struct) != 0) {
            throw new IllegalStateException(Libc.lastError("getrusage"));
        }
        return new Usage(nanos(struct[0], struct[1]), nanos(struct[2], struct[3]), struct[8], struct[9]);
    }

    private static long nanos(long seconds, long micros) {
        return seconds * 1_000_000_000L + micros * 1_000L;
    }
}
