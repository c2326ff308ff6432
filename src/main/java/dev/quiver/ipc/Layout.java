package dev.quiver.ipc;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Where the batches and dictionaries are: all that differs between the file format and the stream format. */
interface Layout {
    /** Tells the format by the first bytes, and reads the schema. */
    static Layout of(Messages messages, BufferAllocator allocator) throws IOException, Refusal {
        // No more than the shortest stream has.
        ByteBuffer first = messages.head(Long.BYTES);
        if (!first.hasRemaining()) {
            throw new Refusal("is empty (0 bytes). Check that its writer finished and closed it.");
        }
        if (FileLayout.mayStartWith(first)) {
            return new FileLayout(messages, allocator);
        }
        if (StreamLayout.mayStartWith(first, messages.size())) {
            StreamLayout.Start start = StreamLayout.start(messages, allocator);
            return messages.isForwardOnly() ? new ForwardLayout(messages, start) : new StreamLayout(messages, start);
        }
        throw Signatures.notArrow(Signatures.text(messages.head(Signatures.HEAD_BYTES)));
    }

    Schema schema();

    int batchCount() throws IOException, Refusal;

    /**
     * Returns null past the last batch. A layout that cannot come back to a dictionary gives it to {@code state} now.
     */
    @Nullable
    Header batch(int index, Dictionaries state) throws IOException, Refusal;

    /** Returns how many dictionary messages, from the first on, apply to the batch at {@code position}. */
    int dictionariesAt(long position);

    Header dictionary(int index) throws IOException, Refusal;

    boolean allowsReplacement();

    /** Once the last batch has been passed: the bytes after a stream's end marker, where the input's size is known. */
    default long bytesAfterEnd() throws IOException, Refusal {
        return 0;
    }
}
