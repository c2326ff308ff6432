package dev.quiver.bench.job.batch;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;

/** All the batches of a file, kept in memory for a job that starts from batches. Any number of threads may use them. */
public final class HeldBatches implements Closeable {
    private final ArrowReader reader;
    private final List<ArrowRecordBatch> batches = new ArrayList<>();

    /** Owns the reader. */
    public HeldBatches(ArrowReader reader) throws IOException {
        this.reader = reader;
        VectorUnloader unloader = new VectorUnloader(reader.getVectorSchemaRoot());
        while (reader.loadNextBatch()) {
            batches.add(unloader.getRecordBatch());
        }
    }

    public int count() {
        return batches.size();
    }

    public DictionaryProvider dictionaries() {
        return reader;
    }

    /** Empty vectors for these batches. */
    public VectorSchemaRoot newRoot(BufferAllocator allocator) throws IOException {
        return VectorSchemaRoot.create(reader.getVectorSchemaRoot().getSchema(), allocator);
    }

    /** Points the vectors at a batch, and copies nothing. */
    public VectorSchemaRoot load(int index, VectorSchemaRoot root) {
        new VectorLoader(root).load(batches.get(index));
        return root;
    }

    @Override
    public void close() throws IOException {
        batches.forEach(ArrowRecordBatch::close);
        reader.close();
    }
}
