package dev.quiver.bench.job.replay;

import dev.quiver.tracing.internal.file.TraceReader;
import java.util.Arrays;
import java.util.Objects;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** The open buffers of a replay: allocates and frees them through Arrow, as the recorded program did. */
final class Buffers implements AutoCloseable {
    /** The smallest page there is, so that a write this often reaches every page. */
    private static final int PAGE_BYTES = 4096;

    private final BufferAllocator allocator;
    private final boolean touch;
    private @Nullable ArrowBuf[] bySlot = new ArrowBuf[16];
    private long checksum;

    Buffers(BufferAllocator allocator, boolean touch) {
        this.allocator = allocator;
        this.touch = touch;
    }

    void play(long index, TraceReader event) {
        if (event.isAllocation()) {
            allocate(event.slot(), event.sizeBytes(), (byte) index);
        } else {
            free(event.slot());
        }
    }

    void allocate(int slot, long bytes, byte stamp) {
        if (slot == bySlot.length) {
            bySlot = Arrays.copyOf(bySlot, 2 * slot);
        }
        ArrowBuf buffer = allocator.buffer(bytes);
        bySlot[slot] = buffer;
        if (touch) {
            for (long offset = 0; offset < bytes; offset += PAGE_BYTES) {
                buffer.setByte(offset, stamp);
            }
            buffer.setByte(bytes - 1, stamp);
        }
    }

    void free(int slot) {
        ArrowBuf buffer = Objects.requireNonNull(bySlot[slot]);
        bySlot[slot] = null;
        if (touch) {
            checksum = 31 * checksum + buffer.getByte(0);
        }
        buffer.close();
    }

    /** Of what the freed buffers held. It differs under an allocator that hands the same memory out twice. */
    long checksum() {
        return checksum;
    }

    /** Frees what the program leaked, or had open when its trace was cut. */
    @Override
    public void close() {
        Arrays.stream(bySlot).filter(Objects::nonNull).forEach(ArrowBuf::close);
    }
}
