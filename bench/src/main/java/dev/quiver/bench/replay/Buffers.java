package dev.quiver.bench.replay;

import static java.util.Objects.requireNonNull;

import dev.quiver.QuiverAllocator;
import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.measure.Contender;
import dev.quiver.internal.Intent;
import dev.quiver.tracing.internal.file.TraceReader.Event;
import org.apache.arrow.memory.ArrowBuf;

/** A new allocator, on which it allocates, writes and frees through Arrow as the recorded program did. */
final class Buffers implements Player.Action, AutoCloseable {
    /** The smallest page there is, so that a write this often reaches every page. */
    private static final int PAGE_BYTES = 4096;

    private static final String ROUNDING = "rounding";

    final QuiverAllocator allocator;
    private final boolean rounds;
    private final boolean writes;

    /** Sizes are as the program's own rounding made them, unless the row names a rounding for what the program asked for. */
    Buffers(Contender contender, boolean writes) {
        rounds = contender.sets(ROUNDING);
        this.writes = writes;
        allocator = (rounds ? contender : contender.with(ROUNDING, "exact")).open();
    }

    @Override
    public void play(Schedule.Step step, int copy) {
        Schedule.Buffer traced = step.buffer();
        long from = step.event() == Event.ALLOCATE ? allocate(traced, copy) : step.from();
        ArrowBuf buffer = requireNonNull(traced.copies[copy]);
        long end = writes ? Math.min(step.to(), buffer.capacity()) : 0;
        if (step.event() == Event.FREE) {
            if (end > 0 && (buffer.getByte(0) != traced.stamp || buffer.getByte(end - 1) != traced.stamp)) {
                throw new IllegalStateException(
                        Figures.MISMATCH + ": a buffer gave back other bytes than were written to it");
            }
            traced.copies[copy] = null;
            buffer.close();
        } else if (end > step.from()) {
            for (long offset = from; offset < end; offset += PAGE_BYTES) {
                buffer.setByte(offset, traced.stamp);
            }
            buffer.setByte(end - 1, traced.stamp);
        }
    }

    /** Tells the pool what the agent told it, and returns how much of the buffer needs no writing. */
    private long allocate(Schedule.Buffer traced, int copy) {
        long bytes = rounds ? traced.askedBytes : traced.sizeBytes;
        if (traced.hint == null) {
            traced.copies[copy] = allocator.buffer(bytes);
            return 0;
        }
        ArrowBuf old = traced.replaced == null ? null : traced.replaced.copies[copy];
        Intent intent = Intent.declare(allocator, traced.hint, "Buffers.allocate", old, null);
        try {
            traced.copies[copy] = allocator.buffer(bytes);
        } finally {
            Intent.withdraw();
        }
        return intent.isInPlace() ? requireNonNull(traced.replaced).writtenBytes : 0;
    }

    @Override
    public void close() {
        allocator.close();
    }
}
