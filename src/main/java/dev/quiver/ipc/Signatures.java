package dev.quiver.ipc;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** Says what an input is by its first bytes, once it has turned out not to be Arrow IPC. */
final class Signatures {
    /** Enough to tell text from binary data. */
    static final int HEAD_BYTES = 64;

    private static final String CONVERT = " Convert it first, for example with pyarrow.feather.write_feather.";
    private static final String UNPACK = ", not Arrow IPC. Unpack it first.";
    private static final Map<String, String> KNOWN = Map.of(
            "PAR1", "is a Parquet file, not Arrow IPC." + CONVERT,
            "PARE", "is an encrypted Parquet file, not Arrow IPC." + CONVERT,
            "FEA1", "is a Feather V1 file, not Arrow IPC (Feather V2)." + CONVERT,
            "PK\3\4", "is a zip archive" + UNPACK,
            "\037\213", "is a gzip file" + UNPACK,
            "(\265/\375", "is a Zstandard file" + UNPACK,
            "\4\"M\030", "is an LZ4 file" + UNPACK);

    private Signatures() {}

    /** Returns the bytes as one character each. */
    static String text(ByteBuffer bytes) {
        return StandardCharsets.ISO_8859_1.decode(bytes.duplicate()).toString();
    }

    static Refusal notArrow(String head) {
        for (Map.Entry<String, String> known : KNOWN.entrySet()) {
            if (head.startsWith(known.getKey())) {
                return new Refusal(known.getValue());
            }
        }
        return head.chars().allMatch(c -> c >= ' ' || Character.isWhitespace(c))
                ? new Refusal("is not Arrow IPC: it looks like text, such as CSV or JSON." + CONVERT)
                : new Refusal("is not Arrow IPC: it starts like neither an Arrow file nor a stream." + CONVERT);
    }
}
