package dev.quiver.flight.internal;

import io.grpc.HasByteBuffer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/**
 * A received {@code FlightData} whose last field is its body, as every known sender lays it out.
 *
 * @param headBytes the fields before the body
 * @param tagBytes the body's tag and length
 */
record Incoming(InputStream stream, int headBytes, int tagBytes, int bodyBytes) {
    /** The low bits of a protobuf tag, and their value for a field that has a length. */
    private static final int TYPE_MASK = 7;

    private static final int WITH_LENGTH = 2;

    /** {@code data_body} is field 1000. */
    private static final int BODY_TAG = 1000 << 3 | WITH_LENGTH;

    /** One HTTP/2 frame of the usual size. */
    private static final int STEP_BYTES = 16 << 10;

    /** Null for any other message, a malformed one included. Either way, the stream is left at its start. */
    static @Nullable Incoming of(InputStream stream) throws IOException {
        if (!(stream instanceof HasByteBuffer) || !stream.markSupported()) {
            return null;
        }
        int total = stream.available();
        stream.mark(total);
        try {
            while (true) {
                int start = total - stream.available();
                long tag = varint(stream);
                long length = (tag & TYPE_MASK) == WITH_LENGTH ? varint(stream) : -1;
                int left = stream.available();
                if (length < 0 || length > left) {
                    return null;
                }
                if (tag == BODY_TAG) {
                    return length == left && left > 0 ? new Incoming(stream, start, total - start - left, left) : null;
                }
                stream.skipNBytes(length);
            }
        } finally {
            stream.reset();
        }
    }

    /** Comes before {@link #readBody}. */
    byte[] readHead() throws IOException {
        return stream.readNBytes(headBytes);
    }

    void readBody(ArrowBuf body) throws IOException {
        stream.skipNBytes(tagBytes);
        ByteBuffer target = body.nioBuffer(0, bodyBytes);
        while (target.hasRemaining()) {
            ByteBuffer piece = nextPiece();
            if (piece != null && piece.hasRemaining()) {
                int count = piece.remaining();
                target.put(piece.duplicate());
                stream.skipNBytes(count);
            } else {
                byte[] step = stream.readNBytes(Math.min(STEP_BYTES, target.remaining()));
                if (step.length == 0) {
                    throw new IOException("A Flight message ends before its body does.");
                }
                target.put(step);
            }
        }
        body.writerIndex(bodyBytes);
    }

    /** gRPC says only whether all pieces have a buffer, and one without should not slow the rest. */
    private @Nullable ByteBuffer nextPiece() {
        try {
            return ((HasByteBuffer) stream).getByteBuffer();
        } catch (UnsupportedOperationException e) {
            return null;
        }
    }

    /** Up to 35 bits, or -1. Protobuf's own reader may have been relocated to where the agent cannot find it. */
    private static long varint(InputStream stream) throws IOException {
        long value = 0;
        for (int shift = 0; shift < Integer.SIZE; shift += 7) {
            int next = stream.read();
            if (next < 0) {
                break;
            }
            value |= (long) (next & 0x7f) << shift;
            if (next < 0x80) {
                return value;
            }
        }
        return -1;
    }
}
