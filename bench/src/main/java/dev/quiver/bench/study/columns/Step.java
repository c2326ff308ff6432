package dev.quiver.bench.study.columns;

import dev.quiver.bench.runner.Job;

/** The rungs of the ladders: Filo's tuning notes, the Arrow Java read notes, and then ours. */
@SuppressWarnings("ImmutableEnumChecker") // Published is a record of a string and a number.
enum Step {
    BYTE_BUFFER("Boxed, megamorphic, ByteBuffer", "megamorphicByteBuffer", Published.nanos(27.7), Off.NOTHING),
    MEGAMORPHIC("Boxed, megamorphic, Unsafe", "megamorphicUnsafe", Published.nanos(7.1), Off.NOTHING),
    MONOMORPHIC("Boxed, final monomorphic", "monomorphicBoxed", Published.nanos(4.3), Off.NOTHING),
    RAW_LOOP("Unboxed raw loop, no null test", "rawLoop", Published.nanos(0.5), Off.NOTHING),
    VECTOR_GET("IntVector.get", "vectorGet", Published.gbps(5.3), Off.NOTHING),
    NO_NULL_CHECK("IntVector.get, null check off", "vectorGet", Published.NONE, Off.NULL_CHECK),
    NO_BOUNDS_CHECK("IntVector.get, bounds checks off", "vectorGet", Published.NONE, Off.BOUNDS_CHECKS),
    HOLDER("Holder, bounds checks off", "holder", Published.gbps(9.9), Off.BOUNDS_CHECKS),
    UNSAFE("Unsafe, a validity bit at a time", "unsafe", Published.gbps(12.8), Off.NOTHING),
    HAND_WRITTEN(
            "Hand-written, a validity word at a time",
            "handWritten",
            new Published("15.5-17.3 Gbps", Integer.SIZE / 15.5),
            Off.NOTHING),
    VIEW("IntColumn, isNull and get", "view", Published.NONE, Off.NOTHING),
    VIEW_RUNS("IntColumn.sum, by runs between nulls", "viewRuns", Published.NONE, Off.NOTHING);

    /** Which of Arrow's checks are switched off. */
    private enum Off {
        NOTHING,
        NULL_CHECK,
        BOUNDS_CHECKS
    }

    /** A figure as its source gave it, and as the time for one int. */
    record Published(String text, double nanos) {
        static final Published NONE = new Published("-", Double.NaN);

        static Published nanos(double nanos) {
            return new Published(nanos + " ns", nanos);
        }

        static Published gbps(double gbps) {
            return new Published(gbps + " Gbps", Integer.SIZE / gbps);
        }
    }

    final String label;
    final Published published;
    private final String method;
    private final Off off;

    Step(String label, String method, Published published, Off off) {
        this.label = label;
        this.method = method;
        this.published = published;
        this.off = off;
    }

    Job job(int nulls) {
        return Job.of(ColumnReadsBenchmark.class, method)
                .param("nulls", nulls)
                // Boxing makes G1 grow a heap that may grow, and touching the new part would be timed.
                .jvmFlags("-Xms96m", "-Xmx96m", "-Xmn48m")
                .jvmFlags(
                        "-Darrow.enable_null_check_for_get=" + (off != Off.NULL_CHECK),
                        "-Darrow.enable_unsafe_memory_access=" + (off == Off.BOUNDS_CHECKS))
                .label(label + (nulls == 0 ? "" : ", one null"));
    }
}
