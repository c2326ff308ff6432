package dev.quiver.agent.attach;

import static java.lang.invoke.MethodType.methodType;

import dev.quiver.agent.patch.Access;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads any object's references, and initializes no class in doing so. It writes nothing. For one thread. */
final class FieldReader {
    private static final String JDK_PACKAGE = "jdk.internal.misc";

    private final Instrumentation instrumentation;
    private final List<Class<?>> classes;
    private final MethodHandle get;
    private final MethodHandle offset;
    private final MethodHandle staticBase;
    private final MethodHandle staticOffset;
    private final Map<Class<?>, Map<String, Long>> offsets = new HashMap<>();
    private final Map<List<Object>, Method> methods = new HashMap<>();

    /** The JDK's own {@code Unsafe}: the public one refuses lambdas and records, and warns on the program's stderr. */
    FieldReader(Instrumentation instrumentation) throws ReflectiveOperationException {
        this.instrumentation = instrumentation;
        classes = List.of(instrumentation.getAllLoadedClasses());
        Access.open(instrumentation, Object.class.getModule(), JDK_PACKAGE, FieldReader.class.getModule());
        Class<?> type = Class.forName(JDK_PACKAGE + ".Unsafe");
        Object unsafe = type.getMethod("getUnsafe").invoke(null);
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        get = lookup.bind(unsafe, "getReferenceVolatile", methodType(Object.class, Object.class, long.class));
        offset = lookup.bind(unsafe, "objectFieldOffset", methodType(long.class, Field.class));
        staticBase = lookup.bind(unsafe, "staticFieldBase", methodType(Object.class, Field.class));
        staticOffset = lookup.bind(unsafe, "staticFieldOffset", methodType(long.class, Field.class));
    }

    /** The classes that were loaded when this was made, whose names end so. */
    List<Class<?>> classes(String ending) {
        return classes.stream().filter(type -> type.getName().endsWith(ending)).toList();
    }

    /** Null also where there is no such field. */
    @Nullable
    Object field(@Nullable Object owner, String name) {
        Long at = owner == null ? null : offsets(owner.getClass()).get(name);
        return at == null ? null : read(Objects.requireNonNull(owner), at);
    }

    List<@Nullable Object> fields(Object owner) {
        List<@Nullable Object> values = new ArrayList<>();
        offsets(owner.getClass()).values().forEach(at -> values.add(read(owner, at)));
        return values;
    }

    /** Null too before the class is initialized. */
    @Nullable
    Object staticField(Class<?> type, String name) {
        return references(type, true)
                .filter(field -> field.getName().equals(name))
                .findFirst()
                .map(this::readStatic)
                .orElse(null);
    }

    List<@Nullable Object> staticFields(Class<?> type) {
        return references(type, true).<@Nullable Object>map(this::readStatic).toList();
    }

    /** Calls a public method that takes nothing. */
    Object call(Object owner, String name) {
        try {
            return methods.computeIfAbsent(List.of(owner.getClass(), name), key -> find(owner.getClass(), name))
                    .invoke(owner);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    long number(Object owner, String name) {
        return ((Number) call(owner, name)).longValue();
    }

    private Method find(Class<?> type, String name) {
        try {
            Method method = type.getMethod(name);
            Class<?> declaring = method.getDeclaringClass();
            Access.open(
                    instrumentation, declaring.getModule(), declaring.getPackageName(), FieldReader.class.getModule());
            method.setAccessible(true);
            return method;
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException(e);
        }
    }

    private Map<String, Long> offsets(Class<?> type) {
        return offsets.computeIfAbsent(type, key -> {
            Map<String, Long> found = new HashMap<>();
            for (Class<?> each = type; each != null; each = each.getSuperclass()) {
                references(each, false).forEach(field -> {
                    // A field that a subclass hides still leads somewhere.
                    String name = found.containsKey(field.getName()) ? field.toString() : field.getName();
                    found.put(name, (Long) invoke(offset, field));
                });
            }
            return found;
        });
    }

    private static Stream<Field> references(Class<?> type, boolean statics) {
        try {
            return Stream.of(type.getDeclaredFields())
                    .filter(field ->
                            !field.getType().isPrimitive() && Modifier.isStatic(field.getModifiers()) == statics);
        } catch (LinkageError e) {
            // The type of one of its fields is not in this program.
            return Stream.empty();
        }
    }

    private @Nullable Object readStatic(Field field) {
        return read(invoke(staticBase, field), (Long) invoke(staticOffset, field));
    }

    private @Nullable Object read(Object owner, long at) {
        try {
            return (Object) get.invokeExact(owner, at);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    private static Object invoke(MethodHandle handle, Field field) {
        try {
            return handle.invoke(field);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }
}
