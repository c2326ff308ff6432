package dev.quiver.internal.settings;

import dev.quiver.internal.os.RawMemory;

/** What {@code quiver.fill} writes to a buffer. */
public enum Fill {
    NONE,
    ZERO,
    POISON;

    /** Two patterns, so that a dump tells a read before any write from a read after the free. */
    private static final byte UNWRITTEN = (byte) 0xA5;

    public static final byte FREED = (byte) 0xDE;

    public void afterAllocate(long address, long bytes) {
        if (this != NONE) {
            RawMemory.fill(address, bytes, this == POISON ? UNWRITTEN : 0);
        }
    }

    public void beforeRelease(long address, long bytes) {
        if (this == POISON) {
            RawMemory.fill(address, bytes, FREED);
        }
    }
}
