package dev.quiver.bench.job.data;

import java.util.HexFormat;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.compression.CompressionCodec;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.dictionary.DictionaryProvider;

/** What one thread has done: a checksum of every byte of a pass, the count of all bytes, and the time of two steps. */
public final class Tally {
    private final ReaderStyle style;
    private final ValueSums sums = new ValueSums();
    private long checksum;
    private long bytes;
    private long checksumNanos;
    private long codecNanos;

    public Tally(ReaderStyle style) {
        this.style = style;
    }

    /** Reads all of a batch into the checksum, and counts it. */
    public void add(VectorSchemaRoot batch) {
        long startNanos = System.nanoTime();
        for (FieldVector vector : batch.getFieldVectors()) {
            checksum = style.add(checksum, vector, sums);
        }
        count(usedBytes(batch));
        checksumNanos += System.nanoTime() - startNanos;
    }

    /** Counts bytes that are checked elsewhere. */
    public void count(long moreBytes) {
        bytes += moreBytes;
    }

    /** Ends a pass with its dictionaries. The checksum is text, because many JSON readers would round 64 bits. */
    public String finish(DictionaryProvider dictionaries) {
        for (long id : new TreeSet<>(dictionaries.getDictionaryIds())) {
            FieldVector values = dictionaries.lookup(id).getVector();
            checksum = Checksum.add(checksum, values);
            count(usedBytes(values));
        }
        String text = HexFormat.of().toHexDigits(checksum);
        checksum = 0;
        return text;
    }

    /** Arrow's own codecs, timed. */
    public CompressionCodec.Factory codecs() {
        return new WatchedCodecs() {
            @Override
            ArrowBuf watch(CodecType type, ArrowBuf input, Supplier<ArrowBuf> work) {
                long startNanos = System.nanoTime();
                ArrowBuf output = work.get();
                codecNanos += System.nanoTime() - startNanos;
                return output;
            }
        };
    }

    public long bytes() {
        return bytes;
    }

    public long checksumNanos() {
        return checksumNanos;
    }

    public long codecNanos() {
        return codecNanos;
    }

    public static long usedBytes(VectorSchemaRoot batch) {
        long used = 0;
        for (FieldVector vector : batch.getFieldVectors()) {
            used += usedBytes(vector);
        }
        return used;
    }

    /** The bytes that the checksum reads. Arrow's own {@code getBufferSize} overflows at 2 GiB. */
    public static long usedBytes(FieldVector vector) {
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
