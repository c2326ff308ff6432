package dev.quiver.tracing.internal;

import dev.quiver.spi.Pool;
import java.lang.management.BufferPoolMXBean;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** A pool in the form of the JVM's own {@code direct} and {@code mapped}, beside which dashboards then list it. */
final class JmxBufferPool implements BufferPoolMXBean, Watcher, Watcher.Watch {
    private final Pool pool;
    private final LongAdder liveBuffers = new LongAdder();
    private volatile @Nullable ObjectName name;

    JmxBufferPool(Pool pool) {
        this.pool = pool;
    }

    ObjectName register(MBeanServer server, int id) throws JMException {
        ObjectName chosen = new ObjectName("java.nio:type=BufferPool,name=quiver" + (id == 1 ? "" : "-" + id));
        name = chosen;
        server.registerMBean(this, chosen);
        return chosen;
    }

    @Override
    public ObjectName getObjectName() {
        return Objects.requireNonNull(name);
    }

    @Override
    public String getName() {
        return getObjectName().getKeyProperty("name");
    }

    @Override
    public long getCount() {
        return Math.max(0, liveBuffers.sum());
    }

    @Override
    public long getTotalCapacity() {
        return pool.quickStatistics().liveBytes();
    }

    @Override
    public long getMemoryUsed() {
        return pool.quickStatistics().heldBytes();
    }

    @Override
    public Watch begin(BufferAllocator allocator, long bytes) {
        return this;
    }

    @Override
    public void allocated(AllocationManager manager) {
        liveBuffers.increment();
    }

    @Override
    public void released() {
        liveBuffers.decrement();
    }
}
