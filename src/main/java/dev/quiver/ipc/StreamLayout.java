package dev.quiver.ipc;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The stream format: messages are found by walking from one to the next, and only as far as asked, so the batches before
 * a fault can be read. A dictionary applies to the batches after it.
 */
final class StreamLayout implements Layout {
    private final Messages messages;
    private final Schema schema;
    private final Positions batches = new Positions();
    private final Positions dictionaries = new Positions();
    private long unexplored;

    /** A stream's schema, and the position of the message after it. */
    record Start(Schema schema, long end) {}

    StreamLayout(Messages messages, Start start) {
        this.messages = messages;
        schema = start.schema();
        unexplored = start.end();
    }

    static Start start(Messages messages, BufferAllocator allocator) throws IOException, Refusal {
        ByteBuffer metadata = messages.metadata(0);
        if (metadata == null) {
            throw new Refusal("is an empty Arrow stream that ends before its schema. Write it again.");
        }
        try {
            Message message = Message.getRootAsMessage(metadata);
            if (message.headerType() != MessageHeader.Schema) {
                throw new Refusal("is not Arrow IPC, or lacks its start: the first message is not a schema."
                        + " Write it with an Arrow stream or file writer.");
            }
            Schemas.requireVersion(message.version());
            Schema schema = Schemas.convert(
                    (org.apache.arrow.flatbuf.Schema) message.header(new org.apache.arrow.flatbuf.Schema()), allocator);
            return new Start(schema, metadata.limit());
        } catch (RuntimeException e) {
            throw new Refusal("is corrupt or not Arrow IPC: its schema is malformed. Copy or write it again.", e);
        }
    }

    /** A stream starts with a marker or, before Arrow 0.15, with a length and the offset of a table within it. */
    static boolean mayStartWith(ByteBuffer head, long size) {
        if (head.limit() < Integer.BYTES) {
            return head.get(0) == -1;
        }
        int first = head.getInt(0);
        if (first == MessageSerializer.IPC_CONTINUATION_TOKEN) {
            return true;
        }
        int table = head.limit() < 2 * Integer.BYTES ? 0 : head.getInt(Integer.BYTES);
        return table > 0 && table < first && first <= Math.min(size, Limits.METADATA_BYTES);
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public int batchCount() throws IOException, Refusal {
        find(Integer.MAX_VALUE);
        return batches.count;
    }

    @Override
    public @Nullable Header batch(int index, Dictionaries state) throws IOException, Refusal {
        return find(index);
    }

    private @Nullable Header find(int index) throws IOException, Refusal {
        if (index < batches.count) {
            return messages.expect(batches.values[index], false);
        }
        Header header;
        do {
            header = messages.header(unexplored);
            if (header == null) {
                return null;
            }
            (header.isDictionary ? dictionaries : batches).add(unexplored);
            unexplored = header.end();
        } while (batches.count <= index);
        return header;
    }

    @Override
    public int dictionariesAt(long position) {
        int found = Arrays.binarySearch(dictionaries.values, 0, dictionaries.count, position);
        return found < 0 ? -found - 1 : found;
    }

    @Override
    public Header dictionary(int index) throws IOException, Refusal {
        return messages.expect(dictionaries.values[index], true);
    }

    @Override
    public boolean allowsReplacement() {
        return true;
    }

    @Override
    public long bytesAfterEnd() throws IOException, Refusal {
        batchCount();
        long leftBytes = messages.size() - unexplored;
        if (leftBytes == 0) {
            return 0;
        }
        boolean continued = messages.read(unexplored, Integer.BYTES).getInt(0) != 0;
        return leftBytes - (continued ? 2L : 1L) * Integer.BYTES;
    }

    /** Unboxed, because a stream may hold millions of batches. */
    private static final class Positions {
        long[] values = new long[16];
        int count;

        void add(long position) {
            if (count == values.length) {
                values = Arrays.copyOf(values, 2 * count);
            }
            values[count++] = position;
        }
    }
}
