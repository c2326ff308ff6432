package dev.quiver.tracing.internal;

import dev.quiver.PoolStatistics;
import dev.quiver.internal.pool.ForwardingPool;
import dev.quiver.internal.settings.TraceSettings;
import dev.quiver.spi.Block;
import dev.quiver.spi.Hint;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolExhaustedException;
import dev.quiver.tracing.internal.Watcher.Watch;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows a {@link Session} the blocks of a pool that serves no Arrow. Closing it ends the session alone. */
final class TracedPool extends ForwardingPool {
    /** The block that this thread was last refused the growth of, for a recording to name as the one that is replaced. */
    private static final ThreadLocal<long[]> OUTGROWN = ThreadLocal.withInitial(() -> new long[1]);

    private final long limitBytes;
    private final LongSupplier refusals;
    private final LongAdder openBytes = new LongAdder();
    private final Session session;
    private final List<Watcher> watchers;

    private TracedPool(Pool pool, TraceSettings settings, String allocator, long limitBytes, LongSupplier refusals) {
        super(pool);
        this.limitBytes = limitBytes;
        this.refusals = refusals;
        session = new Session(settings, allocator, pool, new Roots(), new Figures());
        watchers = Stream.<@Nullable Watcher>of(session.sampler, session.stacks, session.waste)
                .filter(Objects::nonNull)
                .toList();
    }

    static Pool start(Pool pool, TraceSettings settings, String allocator, long limitBytes, LongSupplier refusals) {
        TracedPool traced = new TracedPool(pool, settings, allocator, limitBytes, refusals);
        traced.session.start();
        return traced;
    }

    @Override
    protected Block obtain(long bytes, @Nullable Hint hint) {
        // No trace has an empty buffer.
        if (bytes == 0 || (watchers.isEmpty() && session.recorder == null)) {
            return forward(bytes, hint);
        }
        List<Watch> watches = begin(bytes, hint);
        Block block;
        try {
            block = forward(bytes, session.recorder == null ? hint : null);
        } catch (PoolExhaustedException e) {
            watches.forEach(watch -> watch.failed(e));
            session.exhausted(bytes);
            throw e;
        }
        try {
            return new Traced(block, bytes, watches);
        } catch (RuntimeException | Error e) {
            block.release();
            throw e;
        }
    }

    @Override
    public void close() {
        if (session.leaks != null) {
            session.leaks.closing(session.everything(), "as the pool closes", /* saves= */ true);
        }
        session.close();
    }

    private List<Watch> begin(long bytes, @Nullable Hint hint) {
        List<Watch> watches = new ArrayList<>(0);
        for (Watcher watcher : watchers) {
            Optional.ofNullable(watcher.begin(null, bytes)).ifPresent(watches::add);
        }
        if (session.recorder != null) {
            long[] outgrown = OUTGROWN.get();
            Optional.ofNullable(session.recorder.begin(bytes, hint, outgrown[0]))
                    .ifPresent(watches::add);
            outgrown[0] = 0;
        }
        return watches;
    }

    /** To the watchers, one that has grown is a new buffer. A recording writes to each new one, and so needs the copy. */
    private final class Traced implements Block {
        private final Block block;
        private long bytes;
        private List<Watch> watches = List.of();

        Traced(Block block, long bytes, List<Watch> watches) {
            this.block = block;
            open(bytes, watches);
        }

        @Override
        public long address() {
            return block.address();
        }

        @Override
        public boolean grow(long newBytes) {
            if (session.recorder != null) {
                OUTGROWN.get()[0] = address();
                return false;
            }
            boolean grown = block.grow(newBytes);
            if (grown) {
                end();
                open(newBytes, begin(newBytes, null));
            }
            return grown;
        }

        @Override
        public void release() {
            try {
                end();
            } finally {
                block.release();
            }
        }

        private void open(long newBytes, List<Watch> begun) {
            bytes = newBytes;
            watches = begun;
            watches.forEach(watch -> watch.allocated(block.address(), null));
            openBytes.add(bytes);
        }

        private void end() {
            openBytes.add(-bytes);
            watches.forEach(Watch::released);
        }
    }

    private final class Figures implements Session.Client {
        @Override
        public Leaks.Scope everything(Sampler sampler) {
            return new Open(openBytes.sum(), new LeakReport(sampler.open(), sample -> Optional.empty()), sampler);
        }

        @Override
        public PoolStatistics statistics() {
            return quickStatistics();
        }

        @Override
        public OptionalLong limitBytes() {
            return limitBytes == Long.MAX_VALUE ? OptionalLong.empty() : OptionalLong.of(limitBytes);
        }

        @Override
        public long refusals() {
            return refusals.getAsLong();
        }

        @Override
        public long openChildren() {
            return 0;
        }
    }

    private record Open(long openBytes, LeakReport report, Sampler sampler) implements Leaks.Scope {
        @Override
        public IntFunction<String> lines() {
            return maxStacks ->
                    openBytes == 0 ? "" : report.print(maxStacks) + report.coverage(openBytes, sampler, List.of());
        }

        @Override
        public String holders() {
            return report.holders();
        }
    }
}
