package dev.quiver.tracing.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;

class RootsTest {
    @Test
    void emptyRootsAreLetGoAndOneWithMemoryOpenIsKept() {
        Roots roots = new Roots();
        try (BufferAllocator busy = new RootAllocator();
                ArrowBuf buffer = busy.buffer(8)) {
            roots.note(buffer.getReferenceManager().getAllocator());
            for (int i = 0; i < 1000; i++) {
                try (BufferAllocator passing = new RootAllocator()) {
                    roots.note(passing);
                }
            }
            assertThat(roots.all()).contains(busy).hasSizeLessThan(20);
        }
    }
}
