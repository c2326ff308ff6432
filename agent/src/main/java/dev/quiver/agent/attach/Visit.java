package dev.quiver.agent.attach;

import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.quiver.agent.patch.Site;
import dev.quiver.agent.patch.Watch;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.lang.instrument.Instrumentation;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One watch of this JVM. The command line and this speak through a private folder, so no port is opened: {@code millis}
 * says how long to watch, {@code begun} that it has started, {@code stop} ends it early, and {@code result} is the answer. The command line holds a lock
 * on {@code alive}, which the kernel frees if it is killed.
 */
public final class Visit {
    private static final long TICK_MILLIS = 100;

    /** A cause for the user. */
    private static final class Refusal extends Exception {
        private static final long serialVersionUID = 1;

        Refusal(String cause) {
            super(cause);
        }
    }

    private final Instrumentation instrumentation;
    private final Path folder;
    private final FileChannel alive;
    private final FieldReader reader;

    /** With the bytes that each had when it was found. */
    private final IdentityHashMap<Object, Long> roots = new IdentityHashMap<>();

    private final Sampler sampler = new Sampler();
    private final List<Watch> watches = new ArrayList<>();
    private final List<Openings> openings = new ArrayList<>();

    private Visit(Instrumentation instrumentation, Path folder, FileChannel alive) throws ReflectiveOperationException {
        this.instrumentation = instrumentation;
        this.folder = folder;
        this.alive = alive;
        reader = new FieldReader(instrumentation);
    }

    /** For {@link Attach}, of this release or an earlier one. */
    public static void run(Instrumentation instrumentation, Path folder, Semaphore turn) throws IOException {
        try (FileChannel alive = FileChannel.open(folder.resolve("alive"), WRITE)) {
            Map<String, Object> result = Map.of("refusal", "is being watched by another quiver attach");
            if (turn.tryAcquire()) {
                try {
                    result = new Visit(instrumentation, folder, alive).watch();
                } catch (Refusal e) {
                    result = Map.of("refusal", String.valueOf(e.getMessage()));
                } catch (Exception | LinkageError | OutOfMemoryError e) {
                    result = Map.of("refusal", "could not be watched (" + e + ")");
                } finally {
                    turn.release();
                }
            }
            if (!isAbandoned(alive)) {
                write(result, folder);
            } else if (Files.exists(folder)) {
                delete(folder);
            }
        }
    }

    private Map<String, Object> watch() throws Exception {
        List<Class<?>> allocatorTypes = reader.classes(".BaseAllocator").stream()
                .filter(type -> type.getSuperclass() != null
                        && type.getSuperclass().getName().endsWith(".Accountant"))
                .toList();
        if (allocatorTypes.isEmpty()) {
            throw new Refusal("has no Arrow allocator: it does not use Arrow, or has not yet");
        }
        long millis = Long.parseLong(Files.readString(folder.resolve("millis")));
        Sites sites = new Sites(reader);
        RootSearch.Found found = RootSearch.find(reader, allocatorTypes);
        found.allocators().forEach(this::found);
        long foundBytes = firstBytes();
        Breakdown before = new Breakdown(reader, roots.keySet(), 0);
        Map<String, Object> result = new HashMap<>();
        try {
            for (Class<?> type : allocatorTypes) {
                if (!patch(type, Map.of(Site.BUFFER_WATCHED, sampler, Site.FOREIGN_WATCHED, sampler))) {
                    throw new Refusal("has an Arrow in " + type.getPackageName() + " that is not one of 15 to 20");
                }
            }
            watchOpenings("reader", Site.READER_WATCHED, Site.READER_END_WATCHED);
            watchOpenings("Flight stream", Site.STREAM_WATCHED, Site.STREAM_END_WATCHED);
            Files.createFile(folder.resolve("begun"));
            long watchedMillis = sample(sites, millis);
            result.put("millis", watchedMillis);
            result.put(
                    "openings",
                    openings.stream().flatMap(kind -> kind.rows().stream()).toList());
            result.put("stacks", sites.finish(watchedMillis / 2));
        } finally {
            for (Watch watch : watches) {
                watch.close();
            }
        }
        result.put("searchIsWhole", found.isWhole());
        result.put("memoryBefore", before.parts(firstBytes() - foundBytes));
        addLastLook(result, sites);
        return result;
    }

    private boolean patch(Class<?> type, Map<Site, BinaryOperator<@Nullable Object>> handlers) throws Exception {
        Watch watch = new Watch(instrumentation, type, handlers);
        watches.add(watch);
        return watch.start();
    }

    private void watchOpenings(String kind, Site opening, Site closing) throws Exception {
        for (Class<?> type : reader.classes("." + opening.className)) {
            Openings open = new Openings(kind, type.getName().replace(opening.className, ""));
            openings.add(open);
            patch(type, Map.of(opening, open::opened, closing, open::closed));
        }
    }

    private long sample(Sites sites, long millis) throws IOException, InterruptedException {
        long startNanos = System.nanoTime();
        long watchedMillis = 0;
        while (watchedMillis < millis && !Files.exists(folder.resolve("stop")) && !isAbandoned(alive)) {
            Thread.sleep(Math.min(TICK_MILLIS, millis - watchedMillis));
            sampler.tick();
            openings.forEach(Openings::tick);
            sites.drain(sampler, watchedMillis, this::found);
            watchedMillis = (System.nanoTime() - startNanos) / 1_000_000;
        }
        return watchedMillis;
    }

    private void addLastLook(Map<String, Object> result, Sites sites) throws IOException, ReflectiveOperationException {
        // Classes have been loaded since.
        FieldReader now = new FieldReader(instrumentation);
        Breakdown memory = new Breakdown(now, roots.keySet(), sites.foreignBytes());
        List<Map<String, Object>> allocators = Tree.of(now, roots.keySet());
        Managers managers = new Managers(now, roots.keySet());
        long lastBytes = allocators.stream()
                .filter(row -> Objects.equals(row.get("depth"), 0))
                .mapToLong(row -> (Long) requireNonNull(row.get("bytes")))
                .sum();
        result.putAll(Map.of(
                "sampled",
                sampler.skipped(),
                "grownBytes",
                lastBytes - firstBytes(),
                "allocators",
                allocators,
                "memory",
                memory.parts(0),
                "busyThreads",
                memory.threadBuffers.busyThreads,
                "managers",
                Stream.concat(managers.pools().stream().map(Managers.Pool::name), managers.others().stream())
                        .distinct()
                        .toList(),
                "importsKnown",
                managers.others().isEmpty()));
    }

    private long firstBytes() {
        return roots.values().stream().mapToLong(Long::longValue).sum();
    }

    private void found(Object allocator) {
        roots.computeIfAbsent(reader.call(allocator, "getRoot"), root -> reader.number(root, "getAllocatedMemory"));
    }

    private static boolean isAbandoned(FileChannel alive) throws IOException {
        try (FileLock lock = alive.tryLock()) {
            return lock != null;
        }
    }

    private static void write(Map<String, Object> result, Path folder) throws IOException {
        Path partial = folder.resolve("partial");
        try (var out = new ObjectOutputStream(new BufferedOutputStream(Files.newOutputStream(partial)))) {
            out.writeObject(result);
        }
        Files.move(partial, folder.resolve("result"), StandardCopyOption.ATOMIC_MOVE);
    }

    private static void delete(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
        Files.delete(folder);
    }
}
