package dev.quiver.bench.job.data;

/** The garbage collectors that {@code --gc} names. */
public enum Collector {
    G1("-XX:+UseG1GC"),
    PARALLEL("-XX:+UseParallelGC"),
    SERIAL("-XX:+UseSerialGC"),
    Z("-XX:+UseZGC"),
    SHENANDOAH("-XX:+UseShenandoahGC");

    final String flag;

    Collector(String flag) {
        this.flag = flag;
    }
}
