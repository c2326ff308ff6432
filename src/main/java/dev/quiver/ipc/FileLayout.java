package dev.quiver.ipc;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;
import org.apache.arrow.flatbuf.Block;
import org.apache.arrow.flatbuf.Footer;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The file format: a footer lists the messages, and all dictionaries apply to every batch. */
final class FileLayout implements Layout {
    private static final String MAGIC = "ARROW1";

    /** The footer's length, then the magic again. */
    private static final int TAIL_BYTES = Integer.BYTES + MAGIC.length();

    /** After the magic and its padding. */
    private static final long FIRST_MESSAGE = 8;

    /** The size of one entry in the footer's lists. */
    private static final int BLOCK_BYTES = 24;

    private final Messages messages;
    private final Schema schema;
    private final long[] batches;
    private final long[] dictionaries;

    FileLayout(Messages messages, BufferAllocator allocator) throws IOException, Refusal {
        this.messages = messages;
        long tailPosition = messages.size() - TAIL_BYTES;
        ByteBuffer tail = tailPosition < MAGIC.length() ? null : messages.read(tailPosition, TAIL_BYTES);
        if (tail == null || !Signatures.text(tail).endsWith(MAGIC)) {
            throw Refusal.truncated("it starts as an Arrow file, but the footer that ends one is missing");
        }
        int footerBytes = tail.getInt(0);
        long footerPosition = tailPosition - footerBytes;
        if (footerBytes <= 0 || footerPosition < MAGIC.length()) {
            throw Refusal.corrupt("its footer claims " + footerBytes + " of its " + messages.size() + " bytes");
        }
        messages.requireMetadata(footerPosition, footerBytes);
        try {
            // Arrow Java used to leave the footer's version unset, so the first message has the say.
            if (Footer.getRootAsFooter(messages.read(footerPosition, footerBytes))
                            .version()
                    < MetadataVersion.V4) {
                ByteBuffer first = messages.metadata(FIRST_MESSAGE);
                if (first != null) {
                    Schemas.requireVersion(Message.getRootAsMessage(first).version());
                }
            }
            Footer footer = Footer.getRootAsFooter(messages.read(footerPosition, footerBytes));
            schema = Schemas.convert(footer.schema(), allocator);
            int batchCount = Header.entries(footer.recordBatchesLength(), BLOCK_BYTES, footerBytes);
            batches = positions(batchCount, footer::recordBatches, footerPosition);
            int dictionaryCount = Header.entries(footer.dictionariesLength(), BLOCK_BYTES, footerBytes);
            dictionaries = positions(dictionaryCount, footer::dictionaries, footerPosition);
        } catch (RuntimeException e) {
            throw Refusal.corrupt("its footer is malformed", e);
        }
    }

    static boolean mayStartWith(ByteBuffer head) {
        String text = Signatures.text(head);
        return !text.isEmpty() && (text.startsWith(MAGIC) || MAGIC.startsWith(text));
    }

    private static long[] positions(int count, IntFunction<Block> blocks, long end) throws Refusal {
        long[] positions = new long[count];
        for (int i = 0; i < count; i++) {
            Block block = blocks.apply(i);
            long position = block.offset();
            if (position < 0
                    || position > end
                    || block.metaDataLength() < 0
                    || block.bodyLength() < 0
                    || block.bodyLength() > end - position - block.metaDataLength()) {
                throw Refusal.corrupt("its footer lists a batch of " + block.bodyLength() + " bytes at byte " + position
                        + ", but the batches end at byte " + end);
            }
            positions[i] = position;
        }
        return positions;
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public int batchCount() {
        return batches.length;
    }

    @Override
    public @Nullable Header batch(int index, Dictionaries state) throws IOException, Refusal {
        return index < batches.length ? messages.expect(batches[index], false) : null;
    }

    @Override
    public int dictionariesAt(long position) {
        return dictionaries.length;
    }

    @Override
    public Header dictionary(int index) throws IOException, Refusal {
        return messages.expect(dictionaries[index], true);
    }

    @Override
    public boolean allowsReplacement() {
        return false;
    }
}
