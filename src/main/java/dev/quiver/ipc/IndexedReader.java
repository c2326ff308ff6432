package dev.quiver.ipc;

import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * An {@link ArrowReader} that can also load any batch by its index. It is for one thread at a time.
 *
 * <p>Loading releases the previous batch first, so one batch is held at a time. After a load that failed the vectors are
 * empty, and the same or another batch may be tried.
 *
 * <p>The stream format from a pipe, an {@code InputStream} or a plain channel is read once, forwards. There a batch can
 * be skipped but not loaded again, and a failure in the framing or in a dictionary is final.
 */
public final class IndexedReader extends ArrowReader {
    private final String name;
    private final Source source;
    private final Layout layout;
    private final VectorSchemaRoot root;
    private final Column[] columns;
    private final Dictionaries dictionaryState;
    private int nextIndex;
    private long bytesRead;
    private CodecType codec = CodecType.NO_COMPRESSION;
    private boolean closed;

    private IndexedReader(String name, Source source, BufferAllocator allocator) throws IOException, Refusal {
        super(allocator);
        this.name = name;
        this.source = source;
        layout = Layout.of(new Messages(source), allocator);
        root = getVectorSchemaRoot();
        List<Field> fields = root.getSchema().getFields();
        columns = new Column[fields.size()];
        for (int i = 0; i < columns.length; i++) {
            columns[i] = new Column(
                    fields.get(i),
                    root.getVector(i),
                    String.valueOf(fields.get(i).getName()),
                    null);
        }
        dictionaryState = new Dictionaries(layout, source, allocator, dictionaries);
    }

    /** Takes over the source, and closes it on failure. */
    static IndexedReader open(String name, Source source, BufferAllocator allocator) throws IOException {
        try {
            IndexedReader reader;
            try {
                reader = new IndexedReader(name, source, allocator);
            } catch (OutOfMemoryError e) {
                // Nothing but the schema and empty vectors has been made, and all of that is garbage now.
                throw new Refusal("has a schema that is more than the Java heap holds. Raise -Xmx.", e);
            }
            reader.loadFirstDictionaries();
            return reader;
        } catch (Refusal e) {
            source.close();
            throw e.about(name);
        } catch (Throwable e) {
            source.close();
            throw e;
        }
    }

    /** A file's dictionaries can be looked up before its first batch, as with Arrow's own reader. */
    private void loadFirstDictionaries() throws IOException, Refusal {
        try {
            dictionaryState.moveTo(0);
        } catch (Throwable e) {
            close(false);
            throw e;
        }
    }

    /**
     * Returns the number of record batches. In the stream format, the first call reads the header of each.
     *
     * @throws ArrowFormatException if the input is read forwards, and its end has not been reached
     */
    public int batchCount() throws IOException {
        requireOpen();
        try {
            return layout.batchCount();
        } catch (Refusal e) {
            throw e.about(name);
        }
    }

    /**
     * Loads the batch at {@code index}, counted from 0, with the dictionaries that apply to it. {@link #loadNextBatch}
     * goes on from there.
     *
     * @throws IndexOutOfBoundsException if there is no such batch
     */
    public void loadBatch(int index) throws IOException {
        if (index < 0 || !load(index)) {
            throw new IndexOutOfBoundsException(name + " has no batch " + index + ". Indices start at 0.");
        }
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        return load(nextIndex);
    }

    private boolean load(int index) throws IOException {
        requireOpen();
        root.clear();
        try {
            Header header = layout.batch(index, dictionaryState);
            if (header == null) {
                return false;
            }
            dictionaryState.moveTo(header.bodyPosition - 1);
            fill(header);
            bytesRead += header.bodyBytes;
            codec = header.codec;
            nextIndex = index + 1;
            return true;
        } catch (Refusal e) {
            throw e.about(name);
        }
    }

    private void fill(Header header) throws IOException, Refusal {
        try (Body body = new Body(header, source, allocator)) {
            body.load(columns);
            if (!dictionaries.isEmpty()) {
                for (Column column : columns) {
                    column.checkIndices(dictionaries);
                }
            }
            root.setRowCount(header.rows);
        } catch (Throwable e) {
            root.clear();
            throw e;
        }
    }

    /** Returns how the batch that was loaded last is compressed. */
    public CodecType compression() {
        return codec;
    }

    /**
     * Returns how many bytes follow a stream's end marker, as when several streams were written to one file. They are
     * never read as batches. It is 0 for the file format, and for input that is read forwards.
     */
    public long bytesAfterEnd() throws IOException {
        requireOpen();
        try {
            return layout.bytesAfterEnd();
        } catch (Refusal e) {
            throw e.about(name);
        }
    }

    /** Returns the stored size of the bodies of all batches and dictionaries loaded so far. */
    @Override
    public long bytesRead() {
        return bytesRead + dictionaryState.bytesRead();
    }

    @Override
    protected Schema readSchema() {
        return layout.schema();
    }

    @Override
    protected void closeReadSource() throws IOException {
        if (!closed) {
            closed = true;
            source.close();
        }
    }

    private void requireOpen() throws IOException {
        if (closed) {
            throw new ClosedChannelException();
        }
    }
}
