package dev.quiver.ipc;

import java.io.IOException;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.jspecify.annotations.Nullable;

/**
 * The buffers of one batch, handed to the columns in order. It owns them until it is closed and vectors retain what they
 * keep, so a failure at any point leaks nothing.
 */
final class Body implements AutoCloseable {
    private final Header header;
    private final BufferAllocator allocator;
    private final ArrowBuf stored;
    private final @Nullable Decompressor decompressor;
    private int nodesTaken;
    private int buffersTaken;
    private int countsTaken;
    private boolean runsHaveValidity;

    Body(Header header, Source source, BufferAllocator allocator) throws IOException, Refusal {
        this.header = header;
        this.allocator = allocator;
        if (header.codec == CodecType.NO_COMPRESSION) {
            decompressor = null;
            stored = source.view(header.bodyPosition, header.bodyBytes, allocator);
        } else {
            decompressor = new Decompressor(header.codec, allocator);
            stored = source.copy(header.bodyPosition, header.bodyBytes, allocator);
        }
    }

    /** Loads the columns, which must be empty and must use up the batch. */
    void load(Column... columns) throws Refusal {
        if (decompressor != null) {
            decompressor.checkLengths(header, stored);
        }
        // In version 4 pyarrow gives run-end encoded columns one, and Arrow Java does not.
        runsHaveValidity = header.isVersion4
                && header.bufferOffsets.length
                        > Stream.of(columns)
                                        .mapToLong(Column::buffersInVersion4)
                                        .sum()
                                + LongStream.of(header.variadicCounts).sum();
        for (Column column : columns) {
            column.load(this, header.rows, header.rows);
        }
        if (nodesTaken < header.nodes.length || buffersTaken < header.bufferOffsets.length) {
            throw mismatch();
        }
    }

    boolean unionsHaveValidity() {
        return header.isVersion4;
    }

    boolean runsHaveValidity() {
        return runsHaveValidity;
    }

    ArrowFieldNode nextNode() throws Refusal {
        if (nodesTaken == header.nodes.length) {
            throw mismatch();
        }
        return header.nodes[nodesTaken++];
    }

    /** Returns how many data buffers the next column of views has. */
    int nextVariadicCount() throws Refusal {
        long count = countsTaken < header.variadicCounts.length ? header.variadicCounts[countsTaken++] : -1;
        if (count < 0 || count > header.bufferOffsets.length) {
            throw mismatch();
        }
        return (int) count;
    }

    ArrowBuf nextBuffer() throws Refusal {
        if (buffersTaken == header.bufferOffsets.length) {
            throw mismatch();
        }
        int index = buffersTaken++;
        if (header.bufferLengths[index] == 0) {
            return allocator.getEmpty();
        }
        ArrowBuf buffer = stored.slice(header.bufferOffsets[index], header.bufferLengths[index]);
        return decompressor == null ? buffer : decompressor.decompress(buffer);
    }

    private Refusal mismatch() {
        return Refusal.corrupt("the batch at byte " + header.bodyPosition + " does not match the schema");
    }

    @Override
    public void close() {
        stored.close();
        if (decompressor != null) {
            decompressor.close();
        }
    }
}
