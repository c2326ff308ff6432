package dev.quiver.pools.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.util.IllegalReferenceCountException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32;

/** Seeded operations on an allocator's buffers and their views, with all that a program could see of each. */
final class ByteBufWalk {
    private static final int MOST_BYTES = 600_000;

    private final ByteBufAllocator allocator;
    private final Random random;
    private final List<ByteBuf> held = new ArrayList<>();

    ByteBufWalk(ByteBufAllocator allocator, long seed) {
        this.allocator = allocator;
        random = new Random(seed);
    }

    List<String> steps(int count) {
        List<String> seen = new ArrayList<>();
        for (int step = 0; step < count; step++) {
            if (held.isEmpty() || random.nextInt(12) == 0) {
                held.add(zeroed(allocator.directBuffer(size(), MOST_BYTES), 0));
            }
            ByteBuf buffer = held.get(random.nextInt(held.size()));
            try {
                seen.add(String.valueOf(change(buffer)));
            } catch (IndexOutOfBoundsException
                    | IllegalArgumentException
                    | UnsupportedOperationException
                    | IllegalReferenceCountException e) {
                seen.add(e.getClass().getSimpleName());
            }
            seen.add(buffer.refCnt() == 0 ? "released" : describe(buffer));
        }
        held.forEach(ByteBuf::release);
        return seen;
    }

    @SuppressWarnings("ReferenceEquality") // Buffers are equal by their contents.
    private Object change(ByteBuf buffer) {
        int before = buffer.capacity();
        switch (random.nextInt(13)) {
            case 0 -> zeroed(buffer.capacity(size() * 3), before);
            case 1 -> zeroed(buffer.ensureWritable(size()), before);
            case 2, 3 -> {
                byte[] bytes = bytes();
                zeroed(buffer.ensureWritable(bytes.length), before).writeBytes(bytes);
            }
            case 4 -> buffer.setLongLE(size(), random.nextLong());
            case 5 -> {
                return buffer.getMedium(size());
            }
            case 6 -> buffer.skipBytes(size() / 4).discardReadBytes();
            case 7 -> held.add(buffer.retainedDuplicate());
            case 8 -> held.add(buffer.copy());
            case 9 -> buffer.setBytes(size() / 8, ByteBuffer.wrap(bytes()));
            case 10 -> {
                ByteBuf slice = buffer.retainedSlice(0, Math.min(before, size()));
                try {
                    return describe(slice);
                } finally {
                    slice.release();
                }
            }
            case 11 -> {
                return buffer.nioBuffer().hashCode() + " " + buffer.bytesBefore((byte) 7);
            }
            default -> {
                held.removeIf(other -> other == buffer);
                if (buffer.release()) {
                    return buffer.getByte(0);
                }
            }
        }
        return "";
    }

    /** New memory may hold anything. */
    private static ByteBuf zeroed(ByteBuf buffer, int from) {
        return from < buffer.capacity() ? buffer.setZero(from, buffer.capacity() - from) : buffer;
    }

    private static String describe(ByteBuf buffer) {
        CRC32 contents = new CRC32();
        contents.update(buffer.nioBuffer(0, buffer.capacity()));
        return List.of(
                        buffer.readerIndex(),
                        buffer.writerIndex(),
                        buffer.capacity(),
                        buffer.maxCapacity(),
                        buffer.refCnt(),
                        buffer.isDirect(),
                        contents.getValue())
                .toString();
    }

    private int size() {
        return random.nextInt(1 << random.nextInt(19));
    }

    /** Never empty: Netty's own buffers disagree on whether an empty write checks its index. */
    private byte[] bytes() {
        byte[] bytes = new byte[1 + size()];
        random.nextBytes(bytes);
        return bytes;
    }
}
