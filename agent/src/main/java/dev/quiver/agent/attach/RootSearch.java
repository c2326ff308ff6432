package dev.quiver.agent.attach;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds allocators that are idle, of which Arrow keeps no list. It follows references from the threads and from static
 * fields, nearest first, beside the running program and within a budget. It cannot see a method's local variables.
 */
final class RootSearch {
    private static final Duration LONGEST = Duration.ofMillis(600);

    /** Until the first is found, which on a busy machine takes longer. */
    private static final Duration LONGEST_FOR_ANY = Duration.ofSeconds(3);

    /** A few MiB of the program's heap, for as long as the search takes. */
    private static final int MOST_OBJECTS = 200_000;

    /** A large array is data, and one element is as good a lead as the next. */
    private static final int MOST_ELEMENTS = 512;

    private final long startNanos = System.nanoTime();
    private boolean late;
    private final FieldReader reader;
    private final List<Class<?>> allocatorTypes;
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Deque<Object> queue = new ArrayDeque<>();
    private final Set<Object> allocators = Collections.newSetFromMap(new IdentityHashMap<>());

    private RootSearch(FieldReader reader, List<Class<?>> allocatorTypes) {
        this.reader = reader;
        this.allocatorTypes = allocatorTypes;
    }

    /** @param allocators any, not only roots */
    record Found(Set<Object> allocators, boolean isWhole) {}

    static List<Thread> threads() {
        ThreadGroup top = Thread.currentThread().getThreadGroup();
        while (top.getParent() != null) {
            top = top.getParent();
        }
        Thread[] threads = new Thread[2 * top.activeCount()];
        return List.of(Arrays.copyOf(threads, top.enumerate(threads)));
    }

    static Found find(FieldReader reader, List<Class<?>> allocatorTypes) {
        RootSearch search = new RootSearch(reader, allocatorTypes);
        threads().forEach(search::add);
        for (Class<?> type : reader.classes("")) {
            if (isProgram(type) && search.hasTime(0.5)) {
                reader.staticFields(type).forEach(search::add);
            }
        }
        while (!search.queue.isEmpty() && search.hasTime(1)) {
            search.visit(search.queue.removeFirst());
        }
        return new Found(search.allocators, !search.late && search.seen.size() < MOST_OBJECTS);
    }

    private boolean hasTime(double share) {
        Duration longest = allocators.isEmpty() ? LONGEST_FOR_ANY : LONGEST;
        boolean hasTime = (double) (System.nanoTime() - startNanos) < share * (double) longest.toNanos();
        late |= !hasTime;
        return hasTime;
    }

    private static boolean isProgram(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader != null
                && loader != ClassLoader.getPlatformClassLoader()
                && !"quiver-attach".equals(loader.getName())
                && !type.isArray()
                && !type.isHidden();
    }

    private void visit(Object object) {
        if (object instanceof Object[] array) {
            for (int index = 0; index < Math.min(array.length, MOST_ELEMENTS); index++) {
                add(array[index]);
            }
        } else {
            if (object instanceof WeakReference<?> weak && object.getClass().getClassLoader() == null) {
                add(weak.get());
            }
            reader.fields(object).forEach(this::add);
        }
    }

    private void add(@Nullable Object object) {
        if (object == null || leadsNowhere(object)) {
            return;
        }
        for (Class<?> type : allocatorTypes) {
            if (type.isInstance(object)) {
                allocators.add(object);
                return;
            }
        }
        if (seen.size() < MOST_OBJECTS && seen.add(object)) {
            queue.addLast(object);
        }
    }

    /** The fields of a reference other than a weak one are the collector's business. */
    private static boolean leadsNowhere(Object object) {
        return object instanceof String
                || object instanceof Number
                || object instanceof Class
                || object instanceof ClassLoader
                || object instanceof Module
                || (object instanceof Reference && !(object instanceof WeakReference))
                || (object.getClass().isArray() && !(object instanceof Object[]))
                || object == Thread.currentThread();
    }
}
