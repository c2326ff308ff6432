package dev.quiver.bench.job.data;

import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import java.util.List;

/** A read-only channel on bytes in memory, so that reading costs one copy and no system call. */
final class MemoryChannel implements SeekableByteChannel {
    /** The size of each chunk but the last. Small enough that loading one on the heap needs little spare room. */
    static final int CHUNK_BYTES = 16 << 20;

    /** Short copies are called often, so the JIT compiles them during warm-up whatever the batch size. */
    private static final int COPY_BYTES = 256 << 10;

    private final List<ByteBuffer> chunks;
    private final long size;
    private long position;
    private boolean open = true;

    MemoryChannel(List<ByteBuffer> chunks) {
        this.chunks = chunks;
        size = chunks.stream().mapToLong(ByteBuffer::capacity).sum();
    }

    @Override
    public int read(ByteBuffer target) {
        if (position >= size) {
            return -1;
        }
        ByteBuffer chunk = chunks.get((int) (position / CHUNK_BYTES));
        int offset = (int) (position % CHUNK_BYTES);
        int count = Math.min(COPY_BYTES, Math.min(target.remaining(), chunk.capacity() - offset));
        target.put(target.position(), chunk, offset, count).position(target.position() + count);
        position += count;
        return count;
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public SeekableByteChannel position(long newPosition) {
        position = newPosition;
        return this;
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public int write(ByteBuffer source) {
        throw new NonWritableChannelException();
    }

    @Override
    public SeekableByteChannel truncate(long newSize) {
        throw new NonWritableChannelException();
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public void close() {
        open = false;
    }
}
