package dev.quiver.bench.study.footprint;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.openjdk.jol.util.ObjectUtils;
import org.openjdk.jol.vm.VM;

/**
 * The bytes of all that some objects lead to, short of threads, classes and class loaders. JOL's own walk cannot stop
 * there, and would count each class that is loaded and each jar that is read.
 */
final class HeapWeight {
    static {
        // JOL cannot otherwise look inside records and lambdas, and would spend seconds trying to attach to this JVM.
        System.setProperty("jol.magicFieldOffset", "true");
        System.setProperty("jol.skipDynamicAttach", "true");
        System.setProperty("jol.skipHotspotSAAttach", "true");
    }

    private HeapWeight() {}

    static long of(Object... roots) {
        Map<Class<?>, List<Field>> fields = new HashMap<>();
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Object> waiting = new ArrayDeque<>(List.of(roots));
        long bytes = 0;
        while (!waiting.isEmpty()) {
            Object next = waiting.pop();
            if (next instanceof Thread || next instanceof Class || next instanceof ClassLoader || !seen.add(next)) {
                continue;
            }
            bytes += VM.current().sizeOf(next);
            Stream<?> reached = next instanceof Object[] array
                    ? Arrays.stream(array)
                    : fields.computeIfAbsent(next.getClass(), HeapWeight::references).stream()
                            .map(field -> ObjectUtils.value(next, field));
            reached.filter(Objects::nonNull).forEach(waiting::push);
        }
        return bytes;
    }

    private static List<Field> references(Class<?> type) {
        return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .flatMap(each -> Arrays.stream(each.getDeclaredFields()))
                .filter(field -> !Modifier.isStatic(field.getModifiers())
                        && !field.getType().isPrimitive())
                .toList();
    }
}
