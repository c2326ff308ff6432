package dev.quiver.tracing.internal;

import java.util.function.LongConsumer;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;

/** Tells of each size that a pool or manager has no memory for, which Arrow tells no listener. */
record RefusingFactory(AllocationManager.Factory inner, LongConsumer refused) implements AllocationManager.Factory {
    @Override
    public AllocationManager create(BufferAllocator allocator, long bytes) {
        try {
            return inner.create(allocator, bytes);
        } catch (OutOfMemoryException | OutOfMemoryError e) {
            try {
                refused.accept(bytes);
            } catch (OutOfMemoryError heapIsFull) {
                // The program is due the first error.
            }
            throw e;
        }
    }

    @Override
    public ArrowBuf empty() {
        return inner.empty();
    }
}
