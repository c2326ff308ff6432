package dev.quiver.bench.job.data;

import dev.quiver.internal.Checksum;
import java.util.HexFormat;
import java.util.TreeSet;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;

/** What one thread has done: a checksum of every byte of a pass, and the count of all bytes. */
public final class Tally {
    private final ReaderStyle style;
    private final ValueSums sums = new ValueSums();
    private long checksum;
    private long bytes;

    public Tally(ReaderStyle style) {
        this.style = style;
    }

    /** Reads all of a batch into the checksum, and counts it. */
    public void add(VectorSchemaRoot batch) {
        for (FieldVector vector : batch.getFieldVectors()) {
            checksum = style.add(checksum, vector, sums);
        }
        bytes += usedBytes(batch);
    }

    /** Ends a pass with its dictionaries. The checksum is text, because many JSON readers would round 64 bits. */
    public String finish(DictionaryProvider dictionaries) {
        for (long id : new TreeSet<>(dictionaries.getDictionaryIds())) {
            FieldVector values = dictionaries.lookup(id).getVector();
            checksum = Checksum.add(checksum, values);
            bytes += usedBytes(values);
        }
        String text = HexFormat.of().toHexDigits(checksum);
        checksum = 0;
        return text;
    }

    public long bytes() {
        return bytes;
    }

    public static long usedBytes(VectorSchemaRoot batch) {
        long used = 0;
        for (FieldVector vector : batch.getFieldVectors()) {
            used += usedBytes(vector);
        }
        return used;
    }

    /** The bytes that the checksum reads. Arrow's own {@code getBufferSize} overflows at 2 GiB. */
    private static long usedBytes(FieldVector vector) {
        long used = 0;
        if (vector.getValueCount() > 0) {
            for (ArrowBuf buffer : vector.getFieldBuffers()) {
                used += buffer.writerIndex();
            }
            for (FieldVector child : vector.getChildrenFromFields()) {
                used += usedBytes(child);
            }
        }
        return used;
    }
}
