package program;

import dev.quiver.Quiver;
import dev.quiver.QuiverAllocator;

/** Builds an allocator of its own, from the JVM's settings. */
public final class Builder {
    private Builder() {}

    public static void main(String[] args) {
        try (QuiverAllocator allocator = Quiver.builder().build()) {
            allocator.buffer(8).close();
            System.out.println(allocator.allocatorName() + " served "
                    + allocator.statistics().allocations());
        }
    }
}
