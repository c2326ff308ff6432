package dev.quiver.agent.attach;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** The direct buffers that the JDK keeps for each thread, through which it copies heap buffers to and from channels. */
final class ThreadBuffers {
    /** A buffer is out of its cache while it is used, so such a cache is looked at again. */
    private static final int LOOKS = 20;

    private static final long LOOK_PAUSE_NANOS = 2_000_000;

    long bytes;

    /** Of those, what the JVM counts among its direct buffers. Newer JDKs count none. */
    long countedBytes;

    /** Threads whose buffer was in use at every look, and so is not among the bytes. */
    int busyThreads;

    ThreadBuffers(FieldReader reader) {
        List<Object> caches = new ArrayList<>();
        for (Thread thread : RootSearch.threads()) {
            // Newer JDKs keep it in the second map.
            for (Object map : Arrays.asList(
                    reader.field(thread, "threadLocals"),
                    reader.field(reader.field(thread, "holder"), "terminatingThreadLocals"))) {
                if (reader.field(map, "table") instanceof Object[] entries) {
                    for (Object entry : entries) {
                        Object value = reader.field(entry, "value");
                        if (value != null && value.getClass().getName().equals("sun.nio.ch.Util$BufferCache")) {
                            caches.add(value);
                        }
                    }
                }
            }
        }
        for (int look = 0; look < LOOKS && !caches.isEmpty(); look++) {
            LockSupport.parkNanos(look == 0 ? 0 : LOOK_PAUSE_NANOS);
            caches.removeIf(cache -> add(reader, cache));
        }
        busyThreads = caches.size();
    }

    /** Says whether the cache held any. */
    private boolean add(FieldReader reader, Object cache) {
        long before = bytes;
        for (Object kept : (Object[]) requireNonNull(reader.field(cache, "buffers"))) {
            if (kept instanceof ByteBuffer buffer) {
                bytes += buffer.capacity();
                countedBytes += reader.field(buffer, "cleaner") == null ? 0 : buffer.capacity();
            }
        }
        return bytes > before;
    }
}
