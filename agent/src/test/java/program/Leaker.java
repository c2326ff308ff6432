package program;

import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** Has a listener of its own, and closes its allocator with a buffer open. */
public final class Leaker implements AllocationListener {
    public static void main(String[] args) {
        BufferAllocator root = new RootAllocator(new Leaker(), Long.MAX_VALUE);
        leak(root.newChildAllocator("child", new Leaker(), 0, Long.MAX_VALUE));
        try {
            root.close();
        } catch (IllegalStateException e) {
            System.out.println("Arrow refused");
        }
        // No shutdown hook runs, so whatever is reported comes from the close.
        Runtime.getRuntime().halt(0);
    }

    private static void leak(BufferAllocator allocator) {
        allocator.buffer(2 << 20).setByte(0, 1);
    }

    @Override
    public void onAllocation(long bytes) {
        System.out.println("heard " + bytes);
    }
}
