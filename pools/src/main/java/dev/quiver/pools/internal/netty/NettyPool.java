package dev.quiver.pools.internal.netty;

import dev.quiver.PoolStatistics;
import dev.quiver.internal.Notices;
import dev.quiver.internal.Units;
import dev.quiver.internal.os.Libc;
import dev.quiver.internal.os.RawMemory;
import dev.quiver.internal.os.SystemCallException;
import dev.quiver.pools.internal.Budget;
import dev.quiver.pools.internal.Exhaustion;
import dev.quiver.pools.internal.Machine;
import dev.quiver.pools.internal.mmap.MmapPool;
import dev.quiver.spi.Block;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolSettings;
import io.netty.buffer.AdaptiveByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufAllocatorMetric;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.util.internal.PlatformDependent;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** A Netty allocator of its own. Netty decides what stays idle, so the limit caps live bytes only. */
final class NettyPool implements Pool {
    /** Netty's sizes are ints, and it adds alignment to them. */
    private static final long LARGEST_BYTES = Integer.MAX_VALUE - (64 << 10);

    /** Netty's chunks have at most 2^14 pages. */
    private static final int MOST_ORDER = 14;

    private final String name;
    private final ByteBufAllocator netty;
    private final ByteBufAllocatorMetric metric;
    private final int alignmentBytes;
    private final int slackBytes;
    private final Budget live;
    private final LongAdder allocations = new LongAdder();
    private final LongAdder growths = new LongAdder();
    private volatile @Nullable Pool oversized;
    private volatile boolean closed;

    private NettyPool(
            String name, PoolSettings settings, ByteBufAllocator netty, ByteBufAllocatorMetric metric, boolean aligns) {
        this.name = name;
        this.netty = netty;
        this.metric = metric;
        alignmentBytes = settings.alignmentBytes();
        slackBytes = aligns || alignmentBytes == Long.BYTES ? 0 : alignmentBytes;
        live = new Budget(name, settings.limitBytes());
    }

    static Pool pooled(String name, PoolSettings settings) {
        int pageBytes = PooledByteBufAllocator.defaultPageSize();
        int order = PooledByteBufAllocator.defaultMaxOrder();
        if (settings.chunkBytes() != 0) {
            pageBytes = (int) Math.max(pageBytes, settings.chunkBytes() >> MOST_ORDER);
            order = Long.numberOfTrailingZeros(settings.chunkBytes() / pageBytes);
        }
        boolean aligns = PlatformDependent.hasUnsafe() && settings.alignmentBytes() > Long.BYTES;
        PooledByteBufAllocator netty = new PooledByteBufAllocator(
                true,
                0,
                Math.max(1, PooledByteBufAllocator.defaultNumDirectArena()),
                pageBytes,
                order,
                PooledByteBufAllocator.defaultSmallCacheSize(),
                PooledByteBufAllocator.defaultNormalCacheSize(),
                PooledByteBufAllocator.defaultUseCacheForAllThreads(),
                aligns ? settings.alignmentBytes() : 0);
        return new NettyPool(name, settings, netty, netty.metric(), aligns);
    }

    static Pool adaptive(String name, PoolSettings settings) {
        if (settings.chunkBytes() != 0) {
            Notices.once(name + " sizes its own chunks and ignores quiver.chunk. NettyPooled obeys it.");
        }
        AdaptiveByteBufAllocator netty = new AdaptiveByteBufAllocator(true);
        return new NettyPool(name, settings, netty, netty.metric(), false);
    }

    @Override
    public Block allocate(long bytes) {
        Exhaustion.checkRequest(name, bytes, closed);
        live.take(bytes);
        try {
            long heldBefore = heldBytes();
            Block block = bytes > LARGEST_BYTES ? mapped(bytes) : fromNetty((int) bytes);
            long held = heldBytes();
            allocations.increment();
            if (held > heldBefore) {
                growths.increment();
                live.notePeak(held);
            }
            return block;
        } catch (RuntimeException | Error e) {
            live.giveBack(bytes);
            throw e;
        }
    }

    /** Netty does not show its system calls, so each growth counts as one. */
    @Override
    public PoolStatistics statistics() {
        long liveBytes = live.usedBytes();
        long held = Math.max(liveBytes, heldBytes());
        long grown = growths.sum();
        long count = allocations.sum();
        return new PoolStatistics(liveBytes, held, Math.max(held, live.peakBytes()), 0, count, count - grown, grown);
    }

    /** Netty has no way to close an allocator; it frees the chunks when they are collected. */
    @Override
    public void close() {
        closed = true;
    }

    private long heldBytes() {
        Pool mapped = oversized;
        return metric.usedDirectMemory()
                + (mapped == null ? 0 : mapped.statistics().heldBytes());
    }

    private Block fromNetty(int bytes) {
        int capacity = Math.max(bytes, 1) + slackBytes;
        ByteBuf buffer;
        try {
            buffer = netty.directBuffer(capacity, capacity);
        } catch (OutOfMemoryError e) {
            throw Exhaustion.refused(
                    name, bytes, heldBytes(), new SystemCallException(String.valueOf(e.getMessage()), Libc.ENOMEM));
        }
        long address = buffer.hasMemoryAddress()
                ? buffer.memoryAddress()
                : RawMemory.addressOf(buffer.nioBuffer(0, capacity).slice());
        return new Counted(slackBytes == 0 ? address : Units.roundUp(address, alignmentBytes), bytes, buffer::release);
    }

    private synchronized Block mapped(long bytes) {
        Pool pool = oversized;
        if (pool == null) {
            pool = new MmapPool(name, Long.MAX_VALUE, Machine.real());
            oversized = pool;
        }
        Block block = pool.allocate(bytes);
        return new Counted(block.address(), bytes, block::release);
    }

    private final class Counted implements Block {
        private final long address;
        private final long bytes;
        private final Runnable free;

        Counted(long address, long bytes, Runnable free) {
            this.address = address;
            this.bytes = bytes;
            this.free = free;
        }

        @Override
        public long address() {
            return address;
        }

        @Override
        public void release() {
            free.run();
            live.giveBack(bytes);
        }
    }
}
