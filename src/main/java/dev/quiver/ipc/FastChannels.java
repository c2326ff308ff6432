package dev.quiver.ipc;

import dev.quiver.internal.io.StreamChannels;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;

/**
 * Channels over streams, for Arrow's readers and writers. They stand in for those of {@link Channels}, which move 8 KiB
 * at a time and call {@code available()} between steps.
 *
 * <p>Nothing is buffered: a read takes no more from the stream than its buffer has room for, and a write has reached the
 * stream when it returns. Closing the channel, or interrupting a thread that uses it, closes the stream.
 */
public final class FastChannels {
    private FastChannels() {}

    /** Returns a channel that reads {@code in}, and waits only while it has no byte to return. */
    public static ReadableByteChannel newChannel(InputStream in) {
        return StreamChannels.reading(Channels.newChannel(in));
    }

    /** Returns a channel that writes to {@code out}. It does not flush. */
    public static WritableByteChannel newChannel(OutputStream out) {
        return StreamChannels.writing(Channels.newChannel(out));
    }
}
