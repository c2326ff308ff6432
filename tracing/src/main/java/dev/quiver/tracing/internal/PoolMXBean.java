package dev.quiver.tracing.internal;

import java.io.IOException;

/** What JMX clients see of a pool. Most attributes are those of {@link dev.quiver.PoolStatistics}. */
public interface PoolMXBean {
    String getAllocator();

    long getLiveBytes();

    long getIdleBytes();

    long getHeldBytes();

    long getPeakBytes();

    long getHugePageBytes();

    long getAllocations();

    long getReusedAllocations();

    long getSystemCalls();

    /** -1 where there is none. */
    long getLimitBytes();

    long getRefusals();

    long getOpenChildAllocators();

    /** The buffers open now, by stack. */
    String leakReport();

    /** Writes the profile so far, and returns the path of its page. */
    String writeProfile() throws IOException;
}
