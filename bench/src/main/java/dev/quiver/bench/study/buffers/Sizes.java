package dev.quiver.bench.study.buffers;

import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.text.Units;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** The sizes of the buffers that a benchmark takes one after another. */
public final class Sizes {
    /** The published mix: any size from 8 B to 64 KiB. */
    public static final String RANDOM = "random";

    private static final int LEAST_RANDOM_BYTES = 8;
    private static final int MOST_RANDOM_BYTES = 64 << 10;

    private Sizes() {}

    /** Its values are also a benchmark's parameter, so they are never rounded. */
    public static Knob<String> knob(long mostBytes) {
        Knob<Long> exact = Knob.size("--sizes", 1, mostBytes);
        return Knob.of(
                        exact.flag(),
                        "SIZE",
                        Unit.TEXT,
                        text -> text.equalsIgnoreCase(RANDOM) ? RANDOM : name(exact.parse(text)))
                .named("size", "Size");
    }

    /** Drawn beforehand, so that drawing is not timed. */
    public static LongStream draw(String size, int count, int seed) {
        if (size.equals(RANDOM)) {
            return new SplittableRandom(seed).longs(count, LEAST_RANDOM_BYTES, MOST_RANDOM_BYTES + 1);
        }
        long bytes = Units.parseBytes("size", size);
        return LongStream.generate(() -> bytes).limit(count);
    }

    private static String name(long bytes) {
        String name = Units.formatBytes(bytes);
        return Units.parseBytes("--sizes", name) == bytes ? name : bytes + " B";
    }
}
