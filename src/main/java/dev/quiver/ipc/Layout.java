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
        if (messages.size() == 0) {
            throw new Refusal("is empty (0 bytes). Check that its writer finished and closed it.");
        }
        ByteBuffer first = messages.read(0, (int) Math.min(Signatures.HEAD_BYTES, messages.size()));
        String head = Signatures.text(first);
        if (head.startsWith(FileLayout.MAGIC) || FileLayout.MAGIC.startsWith(head)) {
            return new FileLayout(messages, allocator);
        }
        if (StreamLayout.mayStartWith(first, messages.size())) {
            return new StreamLayout(messages, allocator);
        }
        throw Signatures.notArrow(head);
    }

    Schema schema();

    int batchCount() throws IOException, Refusal;

    /** Returns null past the last batch. */
    @Nullable
    Header batch(int index) throws IOException, Refusal;

    /** Returns how many dictionary messages, from the first on, apply to the batch at {@code position}. */
    int dictionariesAt(long position);

    Header dictionary(int index) throws IOException, Refusal;

    boolean allowsReplacement();
}
