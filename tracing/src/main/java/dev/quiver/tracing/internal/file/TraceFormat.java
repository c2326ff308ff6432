package dev.quiver.tracing.internal.file;

import dev.quiver.spi.Hint;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * The trace format.
 *
 * <p>A buffer is known by a slot, which is reused once the buffer is freed. So slots stay small, and both writer and
 * reader need memory only for the buffers that are open at one time.
 *
 * <p>Every number is an unsigned LEB128 integer of at most 63 bits. The file starts with the 12 bytes {@code QUIVERTRACE\n}
 * and the version. Records follow, each a tag byte and numbers:
 *
 * <ol>
 *   <li>Allocate: microseconds since the last event, slot, size in bytes (above 0), the bytes of those not asked for, the
 *       bytes not yet written. It takes a freed slot, or the lowest that was never used, starting at 0.
 *   <li>Free: microseconds since the last event, slot.
 *   <li>Thread: the Java thread id of the events that follow. One precedes the first event.
 *   <li>End: CRC-32C of every byte before this tag. A file without it, or with only zeros after some point, was cut short.
 *   <li>Left out: the most imported and mapped bytes that have been open at once so far.
 *   <li>Written: slot, the bytes of that buffer written so far.
 *   <li>Hint, of the next allocation: 0 for sparse, 1 for growing or 2 for both; one more than the slot that could grow
 *       into it, or 0.
 * </ol>
 *
 * <p>That is version 4. Version 3 lacks record 7, version 2 also record 6 and the last two numbers of record 1, and version 1
 * also record 5.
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
