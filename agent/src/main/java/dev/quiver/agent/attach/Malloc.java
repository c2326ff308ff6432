package dev.quiver.agent.attach;

/**
 * The resident bytes that glibc's {@code malloc} has handed out, and those that it keeps free. Its own totals count
 * addresses, resident or not, and lock each arena, so this follows the chunks' headers beside the running program. Where
 * one changes under it, the rest of that heap counts as in use.
 */
final class Malloc {
    /** Each heap but the first starts at a multiple of this, with its arena's address, its size and its writable size. */
    private static final long HEAP_BYTES = 64 << 20;

    /** An arena lies right after its first heap's header. */
    private static final long MOST_HEADER_BYTES = 256;

    /** The first chunk comes after both, at a place that differs between releases of glibc. */
    private static final long MOST_LEAD_BYTES = 4096;

    private static final int ALIGNMENT = 16;
    private static final int WALKS = 3;

    // The low bits of a chunk's size, which is its second word.
    private static final long PREVIOUS_IN_USE = 1;
    private static final long MAPPED = 2;
    private static final long FLAGS = 7;

    private record Walk(long reach, long freeBytes) {}

    long usedBytes;
    long freeBytes;

    private final OwnMemory memory;

    Malloc(OwnMemory memory) {
        this.memory = memory;
    }

    /** Counts the main arena, and returns its resident bytes. */
    long addHeap(long start, long end) {
        Walk best = new Walk(start, 0);
        int walks = 0;
        for (long first = start;
                first < start + MOST_LEAD_BYTES && best.reach < end - MOST_HEADER_BYTES && walks < WALKS;
                first += ALIGNMENT) {
            Walk walk = walk(first, end);
            walks += walk.reach - first > MOST_LEAD_BYTES ? 1 : 0;
            best = walk.reach > best.reach ? walk : best;
        }
        long residentBytes = Math.max(best.freeBytes, memory.residentBytes(start, end));
        freeBytes += best.freeBytes;
        usedBytes += residentBytes - best.freeBytes;
        return residentBytes;
    }

    /**
     * Counts what is {@code malloc}'s in any other anonymous mapping, and returns its resident bytes.
     *
     * @param reserved whether the kernel accounts for it, as for every chunk that has a mapping of its own
     */
    long add(long start, long end, boolean reserved) {
        long residentBytes = 0;
        for (long at = start; at < end; ) {
            long bytes = at % HEAP_BYTES == 0 ? heapBytes(at) : 0;
            if (bytes > 0) {
                residentBytes += addHeap(at, at + bytes);
            } else if (reserved) {
                bytes = mappedChunkBytes(at, end);
                long chunkBytes = memory.residentBytes(at, at + bytes);
                usedBytes += chunkBytes;
                residentBytes += chunkBytes;
            }
            at += bytes > 0 ? bytes : reserved ? memory.pageBytes : HEAP_BYTES - at % HEAP_BYTES;
        }
        return residentBytes;
    }

    /** 0 where no heap starts there. It may have outgrown its mapping since that was listed. */
    private long heapBytes(long at) {
        long arena = memory.word(at) % HEAP_BYTES;
        long bytes = memory.word(at + 16);
        long writableBytes = memory.word(at + 24);
        return arena > 0 && arena <= MOST_HEADER_BYTES && fits(bytes, writableBytes) && fits(writableBytes, HEAP_BYTES)
                ? bytes
                : 0;
    }

    private long mappedChunkBytes(long at, long end) {
        long bytes = memory.word(at + 8) - MAPPED;
        return memory.word(at) == 0 && fits(bytes, end - at) ? bytes : 0;
    }

    private boolean fits(long bytes, long mostBytes) {
        return bytes > 0 && bytes <= mostBytes && bytes % memory.pageBytes == 0;
    }

    /** The next chunk's header says whether one is in use. The last is free. */
    private Walk walk(long first, long end) {
        long free = 0;
        long at = first;
        for (long header = memory.word(at + 8); at < end; ) {
            long bytes = header & ~FLAGS;
            if (bytes <= 0 || bytes > end - at || bytes % ALIGNMENT != 0 || (header & MAPPED) != 0) {
                break;
            }
            header = at + bytes == end ? 0 : memory.word(at + bytes + 8);
            boolean isFree = at + bytes == end || (header != 0 && (header & PREVIOUS_IN_USE) == 0);
            free += isFree ? memory.residentBytes(at, at + bytes) : 0;
            at += bytes;
        }
        return new Walk(at, free);
    }
}
