package dev.quiver.tracing.internal;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** The {@code jmx} tracer. */
record JmxPool(Session session) implements PoolMXBean {
    /** Registers the bean under the lowest free id, and returns what removes it. */
    static Runnable register(Session session) {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        for (int id = 1; ; id++) {
            try {
                ObjectName name = new ObjectName("dev.quiver:type=Pool,id=" + id);
                server.registerMBean(new JmxPool(session), name);
                return () -> unregister(server, name);
            } catch (InstanceAlreadyExistsException e) {
                // Another pool has it, perhaps one in another class loader.
            } catch (JMException e) {
                throw new IllegalStateException("The pool cannot be registered with JMX", e);
            }
        }
    }

    private static void unregister(MBeanServer server, ObjectName name) {
        try {
            server.unregisterMBean(name);
        } catch (JMException e) {
            Output.say("the bean " + name + " was not removed (" + e + ").");
        }
    }

    @Override
    public String getAllocator() {
        return session.allocator;
    }

    @Override
    public long getLiveBytes() {
        return session.client.statistics().liveBytes();
    }

    @Override
    public long getIdleBytes() {
        return session.client.statistics().idleBytes();
    }

    @Override
    public long getHeldBytes() {
        return session.client.statistics().heldBytes();
    }

    @Override
    public long getPeakBytes() {
        return session.client.statistics().peakBytes();
    }

    @Override
    public long getHugePageBytes() {
        return session.hugePageBytes();
    }

    @Override
    public long getAllocations() {
        return session.client.statistics().allocations();
    }

    @Override
    public long getReusedAllocations() {
        return session.client.statistics().reusedAllocations();
    }

    @Override
    public long getSystemCalls() {
        return session.client.statistics().systemCalls();
    }

    @Override
    public long getLimitBytes() {
        return session.client.limitBytes().orElse(-1);
    }

    @Override
    public long getRefusals() {
        return session.client.refusals();
    }

    @Override
    public long getOpenChildAllocators() {
        return session.client.openChildren();
    }

    @Override
    public String leakReport() {
        return session.leakReport().orElseThrow(() -> notTraced("leaks"));
    }

    @Override
    public String writeProfile() throws IOException {
        return session.writeProfile().map(Path::toString).orElseThrow(() -> notTraced("profile"));
    }

    private static IllegalStateException notTraced(String mode) {
        return new IllegalStateException("That is not traced. Add " + mode + " to quiver.trace.");
    }
}
