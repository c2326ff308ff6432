package dev.quiver.internal.os;

import java.nio.Buffer;
import java.nio.ByteBuffer;

/** Makes direct {@code ByteBuffer}s over native memory, with no JVM flag. Each keeps {@link #anchor()} reachable, as do its own views. */
public final class DirectViews {
    private static final long ADDRESS = offset("address");
    private static final long CAPACITY = offset("capacity");

    private final ByteBuffer anchor = ByteBuffer.allocateDirect(0);

    public ByteBuffer of(long address, int bytes) {
        ByteBuffer view = anchor.duplicate();
        RawMemory.putFields(view, ADDRESS, address, CAPACITY, bytes);
        return view.limit(bytes);
    }

    public Object anchor() {
        return anchor;
    }

    /** Leaves it no byte, so that a reference that was kept by mistake throws. Views of it are beyond reach. */
    public static void revoke(ByteBuffer view) {
        RawMemory.putFields(view.limit(0), ADDRESS, RawMemory.addressOf(view), CAPACITY, 0);
    }

    private static long offset(String field) {
        try {
            return RawMemory.offsetOf(Buffer.class.getDeclaredField(field));
        } catch (NoSuchFieldException e) {
            throw RawMemory.unchecked(e);
        }
    }
}
