package dev.quiver.agent.attach;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToLongFunction;

/**
 * Says where the resident memory is. The kernel tells what is resident of the heap, of stacks and code, of files and of {@code malloc}. Buffers lie in the last or among other anonymous memory, so they count as allocated, and what that overstates is a part of its own.
 */
public final class Breakdown {
    static final String FOREIGN_MANAGER = ".ForeignAllocationManager";

    /** A buffer on its way in or out is in one count and not yet in another, so the median of a few looks is taken. */
    private static final int LOOKS = 5;

    private static final long LOOK_PAUSE_NANOS = 3_000_000;

    /** An owner that leaves more of its bytes untouched than this is not taken to lie in some kind of memory. */
    private static final double LEAST_RESIDENT_SHARE = 0.9;

    final ThreadBuffers threadBuffers;

    // The slow step comes first, so that the counts below are of one moment.
    private final Mappings mappings = new Mappings();
    private final List<Managers.Pool> pools;
    private final boolean poolsKeepFigures;
    private final long ownBytes;
    private final long foreignBytes;
    private final OptionalLong handedOutByCpp;
    private final long directBytes;
    private final long metaspaceBytes = metaspaceBytes();

    /** @param seenForeignBytes imported bytes that are known of, for managers whose own bytes cannot be told apart */
    Breakdown(FieldReader reader, Collection<Object> roots, long seenForeignBytes) throws IOException {
        Managers managers = new Managers(reader, roots);
        threadBuffers = new ThreadBuffers(reader);
        poolsKeepFigures = managers.others().isEmpty();
        handedOutByCpp = managers.cppBytes();
        boolean imports = !reader.classes(FOREIGN_MANAGER).isEmpty();
        long countedBytes = countedBytes(reader, roots);
        foreignBytes = !imports
                ? 0
                : poolsKeepFigures
                        ? importedBytes(reader, roots, managers)
                        : Math.max(seenForeignBytes, Math.min(countedBytes, lentBytes()));
        ownBytes = imports && poolsKeepFigures ? 0 : countedBytes - foreignBytes;
        pools = managers.pools();
        directBytes = Math.max(
                0,
                managers.nettysOwnBytes()
                        + sum(
                                ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class),
                                pool -> pool.getName().equals("direct") ? pool.getMemoryUsed() : 0)
                        - threadBuffers.countedBytes
                        - sum(pools, pool -> pool.isInDirectBuffers() ? pool.heldBytes() : 0));
    }

    /** For {@link Attach}. */
    public static Map<String, Long> of(Instrumentation instrumentation, List<Object> roots)
            throws IOException, ReflectiveOperationException {
        return Files.isReadable(Mappings.FILE)
                ? new Breakdown(new FieldReader(instrumentation), roots, 0).parts(0)
                : Map.of();
    }

    /**
     * The whole first, then parts that add up to it.
     *
     * @param missedBytes those of roots that were found only later
     */
    Map<String, Long> parts(long missedBytes) {
        long pooledBytes = sum(pools, Managers.Pool::liveBytes);
        long liveBytes = Math.max(pooledBytes, ownBytes + (poolsKeepFigures ? 0 : missedBytes));
        long importedBytes = Math.max(0, foreignBytes - lentBytes());
        long mappedPoolBytes = sum(pools, pool -> pool.isInDirectBuffers() ? 0 : pool.heldBytes());
        // What its own allocator keeps is the pool's too, unless another such allocator stands in for malloc.
        long cppBytes = Math.max(
                handedOutByCpp.orElse(0),
                handedOutByCpp.isPresent() && mappings.mallocUsedBytes > 0
                        ? mappings.unreservedBytes - mappedPoolBytes - importedBytes
                        : 0);
        long mallocBytes = mappings.mallocUsedBytes
                - directBytes
                - threadBuffers.bytes
                - (liveBytes - pooledBytes)
                - sum(pools, pool -> pool.isInDirectBuffers() ? pool.heldBytes() : 0);
        long otherBytes = mappings.residentBytes
                - mappings.heapBytes
                - mappings.jvmBytes
                - metaspaceBytes
                - mappings.fileBytes
                - mappings.mallocUsedBytes
                - mappings.mallocFreeBytes;
        for (long bytes : List.of(mappedPoolBytes, cppBytes, importedBytes)) {
            // Each takes its memory from malloc or maps it itself, and does not say which.
            if (!holds(otherBytes, bytes) && holds(mallocBytes, bytes)) {
                mallocBytes -= bytes;
            } else {
                otherBytes -= bytes;
            }
        }
        Map<String, Long> parts = new LinkedHashMap<>();
        parts.put("resident", mappings.residentBytes);
        parts.put("Java heap", mappings.heapBytes);
        parts.put("rest of the JVM", mappings.jvmBytes + metaspaceBytes);
        parts.put("Arrow's live bytes", liveBytes);
        parts.put("pool's idle bytes", sum(pools, Managers.Pool::heldBytes) - pooledBytes);
        parts.put("imported memory", importedBytes);
        parts.put("Arrow C++'s pool", cppBytes);
        parts.put("Netty's and direct buffers", directBytes);
        parts.put("JDK's per-thread buffers", threadBuffers.bytes);
        parts.put("mapped files", mappings.fileBytes);
        parts.put("malloc memory in use", mallocBytes);
        parts.put("malloc memory that is free", mappings.mallocFreeBytes);
        parts.put("unexplained", otherBytes);
        long overBytes = sum(parts.values(), bytes -> Math.min(0, bytes));
        parts.replaceAll((part, bytes) -> Math.max(0, bytes));
        if (overBytes < 0) {
            parts.put("allocated but not resident", overBytes);
        }
        return parts;
    }

    /** What Arrow may count among its imports, and has a part of its own. */
    private long lentBytes() {
        return handedOutByCpp.orElse(0) + mappings.fileAddressBytes;
    }

    private static boolean holds(long residentBytes, long bytes) {
        return (double) residentBytes >= LEAST_RESIDENT_SHARE * (double) bytes;
    }

    /** What Arrow counts and no pool gave it. */
    private static long importedBytes(FieldReader reader, Collection<Object> roots, Managers managers) {
        long[] bytes = new long[LOOKS];
        for (int look = 0; look < LOOKS; look++) {
            LockSupport.parkNanos(look == 0 ? 0 : LOOK_PAUSE_NANOS);
            bytes[look] = countedBytes(reader, roots) - sum(managers.pools(), Managers.Pool::liveBytes);
        }
        Arrays.sort(bytes);
        return Math.max(0, bytes[LOOKS / 2]);
    }

    /** Arrow's own count, less what children have reserved and not used. */
    private static long countedBytes(FieldReader reader, Collection<Object> roots) {
        return sum(roots, root -> reader.number(root, "getAllocatedMemory") - unusedReservationBytes(reader, root));
    }

    private static long unusedReservationBytes(FieldReader reader, Object allocator) {
        return Math.max(
                        0,
                        reader.number(allocator, "getInitReservation") - reader.number(allocator, "getAllocatedMemory"))
                + sum(
                        (Collection<?>) reader.call(allocator, "getChildAllocators"),
                        child -> unusedReservationBytes(reader, child));
    }

    private static long metaspaceBytes() {
        return sum(
                ManagementFactory.getMemoryPoolMXBeans(),
                pool -> pool.getName().equals("Metaspace") ? pool.getUsage().getUsed() : 0);
    }

    private static <T> long sum(Collection<T> items, ToLongFunction<? super T> bytes) {
        return items.stream().mapToLong(bytes).sum();
    }
}
