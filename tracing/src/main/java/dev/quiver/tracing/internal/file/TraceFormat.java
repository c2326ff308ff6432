package dev.quiver.tracing.internal.file;

import dev.quiver.spi.Hint;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * The constants of the trace format, which docs/tracing.md specifies.
 *
 * <p>A buffer is known by a slot, which is reused once the buffer is freed. So slots stay small, and both writer and
 * reader need memory only for the buffers that are open at one time.
 */
final class TraceFormat {
    /** The line feed shows a copy that changed line ends, and lets {@code head -1} name the file. */
    static final byte[] MAGIC = "QUIVERTRACE\n".getBytes(StandardCharsets.US_ASCII);

    static final int VERSION = 4;

    // No tag is zero: a file system that loses power can leave zeros in place of a file's tail.
    static final int ALLOCATE = 1;
    static final int FREE = 2;
    static final int THREAD = 3;
    static final int END = 4;

    /** From version 2. */
    static final int FOREIGN_PEAK = 5;

    /** From version 3. */
    static final int WRITTEN = 6;

    /** From version 4. */
    static final int HINT = 7;

    /** In the order of their numbers. */
    static final List<Hint> HINTS = List.of(Hint.SPARSE, Hint.GROWING, Hint.GROWING_SPARSE);

    private TraceFormat() {}
}
