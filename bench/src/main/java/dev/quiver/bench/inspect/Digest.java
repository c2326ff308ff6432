package dev.quiver.bench.inspect;

import dev.quiver.bench.job.data.Checksum;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;

/**
 * Tells files apart: it depends on the order of all bytes, and on each batch's dictionaries. The jobs' checksum is a plain
 * sum, which is faster and does neither.
 */
final class Digest {
    /** A ByteBuffer ends below 2 GiB, and a buffer need not. */
    private static final int STEP_BYTES = 1 << 30;

    /** @param identity changes whenever the reader replaces or extends the dictionary */
    private record Version(List<Object> identity, long checksum) {}

    private final Map<Long, Version> versions = new HashMap<>();
    private long checksum;

    void add(VectorSchemaRoot batch, Map<Long, Dictionary> dictionaries) {
        for (FieldVector vector : batch.getFieldVectors()) {
            checksum = Checksum.add(checksum, vector, Digest::crc);
        }
        new TreeMap<>(dictionaries).forEach((id, dictionary) -> {
            List<Object> identity = identity(dictionary.getVector()).toList();
            Version version = versions.get(id);
            if (version == null || !version.identity.equals(identity)) {
                version = new Version(identity, Checksum.add(0, dictionary.getVector(), Digest::crc));
                versions.put(id, version);
            }
            checksum = Checksum.mix(checksum, version.checksum);
        });
    }

    /** Text, because many JSON readers would round 64 bits. */
    @Override
    public String toString() {
        return HexFormat.of().toHexDigits(checksum);
    }

    private static Stream<Object> identity(FieldVector vector) {
        return vector.getValueCount() == 0
                ? Stream.empty()
                : Stream.concat(
                        Stream.of(vector.getValueCount(), vector.getFieldBuffers()),
                        vector.getChildrenFromFields().stream().flatMap(Digest::identity));
    }

    private static long crc(ArrowBuf buffer) {
        CRC32C crc = new CRC32C();
        for (long done = 0; done < buffer.writerIndex(); done += STEP_BYTES) {
            crc.update(buffer.nioBuffer(done, (int) Math.min(STEP_BYTES, buffer.writerIndex() - done)));
        }
        return crc.getValue();
    }
}
