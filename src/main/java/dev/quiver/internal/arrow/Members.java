package dev.quiver.internal.arrow;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** Private fields and methods. One that is missing is an {@link IllegalStateException} that names the versions. */
public final class Members {
    private Members() {}

    public static Field field(Class<?> type, String name) {
        try {
            Field field = type.getDeclaredField(name);
            field.setAccessible(true);
            return field;
        } catch (NoSuchFieldException e) {
            throw unsupported(e);
        }
    }

    public static Object read(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw unsupported(e);
        }
    }

    static Method method(Class<?> type, String name) {
        try {
            Method method = type.getDeclaredMethod(name);
            method.setAccessible(true);
            return method;
        } catch (NoSuchMethodException e) {
            throw unsupported(e);
        }
    }

    /** Throws what the method throws. */
    static Object call(Method method, @Nullable Object target, Object... arguments) {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        } catch (IllegalAccessException e) {
            throw unsupported(e);
        }
    }

    static IllegalStateException unsupported(ReflectiveOperationException cause) {
        return new IllegalStateException("Quiver works with Arrow 15 to 20, and this Arrow differs: " + cause, cause);
    }
}
