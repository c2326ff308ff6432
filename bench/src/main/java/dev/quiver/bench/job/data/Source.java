package dev.quiver.bench.job.data;

import static java.nio.channels.FileChannel.MapMode.READ_ONLY;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Where the bytes of the Arrow file wait to be read. */
public enum Source {
    HEAP,
    /** A resident mapping of the file: the same physical pages for every allocator, and none from {@code malloc}. */
    OFF_HEAP,
    FILE;

    /** Larger files are read where they lie, and leave the memory to the allocator. */
    private static final int FILES_IN_MEMORY = 4;

    /** Opens one channel after another on the same bytes. */
    public interface Opener {
        SeekableByteChannel open() throws IOException;
    }

    static Source suiting(long fileBytes, long availableBytes) {
        return fileBytes <= availableBytes / FILES_IN_MEMORY ? OFF_HEAP : FILE;
    }

    /** Brings the file into memory, if this source is there. */
    public Opener load(Path file) throws IOException {
        if (this == FILE) {
            return () -> FileChannel.open(file);
        }
        List<ByteBuffer> chunks = new ArrayList<>();
        try (FileChannel channel = FileChannel.open(file)) {
            for (long start = 0; start < channel.size(); start += MemoryChannel.CHUNK_BYTES) {
                int length = (int) Math.min(MemoryChannel.CHUNK_BYTES, channel.size() - start);
                chunks.add(
                        this == HEAP
                                ? onHeap(channel, length)
                                : channel.map(READ_ONLY, start, length).load());
            }
        }
        return () -> new MemoryChannel(chunks);
    }

    /** A stream reads in small steps; the channel itself would go through a direct buffer as large as the chunk. */
    private static ByteBuffer onHeap(FileChannel channel, int length) throws IOException {
        return ByteBuffer.wrap(Channels.newInputStream(channel).readNBytes(length));
    }
}
