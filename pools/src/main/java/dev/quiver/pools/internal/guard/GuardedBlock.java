package dev.quiver.pools.internal.guard;

import dev.quiver.internal.diagnostics.Findings;
import dev.quiver.internal.diagnostics.Findings.Act;
import dev.quiver.internal.diagnostics.Findings.Finding;
import dev.quiver.internal.diagnostics.Words;
import dev.quiver.internal.os.RawMemory;
import dev.quiver.internal.settings.Fill;
import dev.quiver.spi.Block;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A buffer between two red zones, with the stacks that made and freed it. One thread at a time looks at it. */
final class GuardedBlock implements Block {
    /** On each side. A multiple of 64, which keeps the buffer aligned, and wider than any one value. */
    static final long RED_BYTES = 128;

    private static final byte RED = (byte) 0xFD;
    private static final long EVERY_BYTE = 0x0101010101010101L;
    private static final long CLEAN = Long.MIN_VALUE;

    final long bytes;
    long freedNanos;

    private final Block memory;
    private final Consumer<GuardedBlock> onRelease;
    private final Act allocated = Act.now();
    private @Nullable Act freed;
    private boolean poisoned;

    GuardedBlock(Block memory, long bytes, Consumer<GuardedBlock> onRelease) {
        this.memory = memory;
        this.bytes = bytes;
        this.onRelease = onRelease;
        paintZones();
    }

    @Override
    public long address() {
        return memory.address() + RED_BYTES;
    }

    @Override
    public void release() {
        onRelease.accept(this);
    }

    /** Called on the thread that frees it. */
    void poison() {
        freed = Act.now();
        check();
        Fill.POISON.beforeRelease(address(), bytes);
        poisoned = true;
    }

    void giveBack() {
        check();
        memory.release();
    }

    /** Reports what has been written where nothing may be, and mends it, so that it is reported once. */
    void check() {
        long before = firstOther(-RED_BYTES, 0, RED);
        long after = firstOther(bytes, bytes + RED_BYTES, RED);
        long inside = poisoned ? firstOther(0, bytes, Fill.FREED) : CLEAN;
        if (before != CLEAN) {
            report("before the start of", before);
        }
        if (after != CLEAN) {
            report("past the end of", after);
        }
        if (before != CLEAN || after != CLEAN) {
            paintZones();
        }
        if (inside != CLEAN) {
            report("after close to", inside);
            Fill.POISON.beforeRelease(address(), bytes);
        }
    }

    private void paintZones() {
        RawMemory.fill(memory.address(), RED_BYTES, RED);
        RawMemory.fill(address() + bytes, RED_BYTES, RED);
    }

    private long firstOther(long from, long to, byte expected) {
        long start = address();
        long word = (expected & 0xFFL) * EVERY_BYTE;
        long at = from;
        while (at + Long.BYTES <= to && RawMemory.getLong(start + at) == word) {
            at += Long.BYTES;
        }
        while (at < to && RawMemory.getByte(start + at) == expected) {
            at++;
        }
        return at == to ? CLEAN : at;
    }

    private void report(String where, long offset) {
        Findings.report(new Finding(
                "a write " + where + " a buffer of " + Words.size(bytes) + ", at offset " + offset + "\n"
                        + allocated.print("allocated") + (freed == null ? "  still open\n" : freed.print("freed")),
                poisoned && freed != null ? freed : allocated));
    }
}
