package dev.quiver.bench.read;

import dev.quiver.internal.Checksum;
import java.io.IOException;
import java.util.HexFormat;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowReader;

/** One reading of a file from start to end, a batch at a time, with every byte going into a checksum. */
final class Pass implements AutoCloseable {
    private final ArrowReader reader;
    private final ReaderStyle style;
    private final ValueSums sums = new ValueSums();
    private long checksum;

    Pass(ArrowReader reader, ReaderStyle style) {
        this.reader = reader;
        this.style = style;
    }

    /** Reads the next batch; after the last, reads the dictionaries and returns false. */
    boolean next() throws IOException {
        if (!reader.loadNextBatch()) {
            checksum = checksum * ReaderStyle.MIX + Checksum.ofAll(reader);
            return false;
        }
        for (FieldVector vector : reader.getVectorSchemaRoot().getFieldVectors()) {
            checksum = style.add(checksum, vector, sums);
        }
        return true;
    }

    /** Reads all that is left. */
    Pass finish() throws IOException {
        boolean more = true;
        while (more) {
            more = next();
        }
        return this;
    }

    /** Text, because many JSON readers would round a 64-bit number. */
    String checksum() {
        return HexFormat.of().toHexDigits(checksum);
    }

    /** The bytes taken from the source so far, as they are stored. */
    long storedBytes() {
        return reader.bytesRead();
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }
}
