package program;

import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.BufferLedger;
import org.apache.arrow.memory.RootAllocator;

/** An Arrow program that knows nothing of Quiver, and says who served its buffer. */
public final class Probe {
    private Probe() {}

    public static void main(String[] args) {
        try (BufferAllocator root = new RootAllocator();
                BufferAllocator child = root.newChildAllocator("child", 0, Long.MAX_VALUE);
                ArrowBuf buffer = child.buffer(args.length == 0 ? 1000 : Long.parseLong(args[0]))) {
            byte found = buffer.getByte(999);
            buffer.setByte(0, 42);
            // This needs java.nio to be open to Arrow.
            byte written = buffer.nioBuffer(0, 1).get(0);
            Object manager = ((BufferLedger) buffer.getReferenceManager()).getAllocationManager();
            System.out.println(manager.getClass().getSimpleName() + " capacity=" + buffer.capacity() + " read="
                    + written + " found=" + found);
        }
    }
}
