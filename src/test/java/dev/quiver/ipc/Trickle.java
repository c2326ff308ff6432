package dev.quiver.ipc;

import java.io.ByteArrayInputStream;
import java.util.Random;

/** A stream that delivers in uneven pieces, as a socket does, and fails the test where a socket would block. */
final class Trickle extends ByteArrayInputStream {
    private final Random random = new Random(1);
    private int sent = Integer.MAX_VALUE;
    boolean closed;

    Trickle(byte[] bytes) {
        super(bytes);
    }

    /** Pretends that the sender has got this far, and waits for an answer. */
    void sentUpTo(long position) {
        sent = (int) position;
    }

    int position() {
        return pos;
    }

    @Override
    public synchronized int read(byte[] target, int offset, int length) {
        if (length > sent - pos) {
            throw new AssertionError(
                    length + " bytes were asked for at " + pos + ", past the message's end at " + sent);
        }
        return super.read(target, offset, Math.min(length, random.nextInt(1 << random.nextInt(18))));
    }

    @Override
    public void close() {
        closed = true;
    }
}
