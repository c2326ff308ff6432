package dev.quiver.bench.job.data;

import dev.quiver.bench.measure.Knob;

/** Workloads as a user would type them. */
public final class Typed {
    private Typed() {}

    /** Takes each flag, without its dashes, and then its value. */
    public static Workload workload(String... flagsAndValues) {
        Workload workload = Workload.DEFAULT;
        for (int i = 0; i < flagsAndValues.length; i += 2) {
            workload = with(workload, knob(flagsAndValues[i]), flagsAndValues[i + 1]);
        }
        return workload;
    }

    static Knob<?> knob(String flag) {
        return Workload.KNOBS.stream()
                .filter(knob -> knob.flag().equals("--" + flag))
                .findFirst()
                .orElseThrow();
    }

    private static <T> Workload with(Workload workload, Knob<T> knob, String text) {
        return workload.with(knob, knob.parse(text));
    }
}
