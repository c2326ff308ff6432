package dev.quiver.bench.study.alloc;

import java.util.concurrent.atomic.AtomicReferenceArray;
import org.apache.arrow.memory.ArrowBuf;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A second thread for each benchmark thread, which frees all that the first allocates. */
@State(Scope.Thread)
@SuppressWarnings("ThreadPriorityCheck") // With more threads than cores, whoever waits must let the other side run.
public class FreeingThread {
    /** In flight at most: enough that a switch of threads is rare beside an allocation, as in a real pipeline. */
    private static final int MOST_BUFFERS = 256;

    private static final long MOST_BYTES = 8L << 20;

    private AtomicReferenceArray<ArrowBuf> ring;
    private Thread thread;
    private int next;
    private volatile boolean stopped;

    @Setup
    public void start(Writer writer) {
        ring = new AtomicReferenceArray<>((int) Math.max(1, Math.min(MOST_BUFFERS, MOST_BYTES / writer.mostBytes())));
        thread = new Thread(() -> free(ring), "freer");
        thread.setDaemon(true);
        thread.start();
    }

    @TearDown
    public void stop() throws InterruptedException {
        stopped = true;
        thread.join();
    }

    void hand(ArrowBuf buffer) {
        while (ring.get(next) != null) {
            Thread.yield();
        }
        ring.lazySet(next, buffer);
        next = (next + 1) % ring.length();
    }

    @SuppressWarnings("NullAway") // An empty slot is null.
    private void free(AtomicReferenceArray<ArrowBuf> slots) {
        int at = 0;
        while (true) {
            ArrowBuf buffer = slots.get(at);
            if (buffer != null) {
                buffer.close();
                slots.lazySet(at, null);
                at = (at + 1) % slots.length();
            } else if (stopped) {
                return;
            } else {
                Thread.yield();
            }
        }
    }
}
