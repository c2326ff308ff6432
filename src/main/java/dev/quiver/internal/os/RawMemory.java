package dev.quiver.internal.os;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;

/**
 * Unchecked access to native memory. It calls {@code sun.misc.Unsafe} through constant method handles, which compile
 * to the same code as direct calls and draw no warning from javac. It needs no Arrow and no JVM flag.
 */
public final class RawMemory {
    private static final Object UNSAFE = UnsafeAccess.instance();
    private static final MethodHandle ALLOCATE = handle("allocateMemory", methodType(long.class, long.class));
    private static final MethodHandle FREE = handle("freeMemory", methodType(void.class, long.class));
    private static final MethodHandle FILL =
            handle("setMemory", methodType(void.class, long.class, long.class, byte.class));
    private static final MethodHandle COPY =
            handle("copyMemory", methodType(void.class, long.class, long.class, long.class));
    private static final MethodHandle GET_LONG = handle("getLong", methodType(long.class, long.class));
    private static final MethodHandle PUT_LONG = handle("putLong", methodType(void.class, long.class, long.class));

    private RawMemory() {}

    /** {@code malloc}; throws {@link OutOfMemoryError}. */
    public static long allocate(long bytes) {
        try {
            return (long) ALLOCATE.invokeExact(bytes);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static void free(long address) {
        try {
            FREE.invokeExact(address);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static void fill(long address, long bytes, byte value) {
        try {
            FILL.invokeExact(address, bytes, value);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static void copy(long from, long to, long bytes) {
        try {
            COPY.invokeExact(from, to, bytes);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** The caller checks the array's bounds. */
    public static void copy(long from, byte[] to, int offset, int bytes) {
        try {
            Narrow.COPY.invokeExact((Object) null, from, (Object) to, Narrow.ARRAY_START + offset, (long) bytes);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static long getLong(long address) {
        try {
            return (long) GET_LONG.invokeExact(address);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static void putLong(long address, long value) {
        try {
            PUT_LONG.invokeExact(address, value);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static byte getByte(long address) {
        try {
            return (byte) Narrow.GET_BYTE.invokeExact(address);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static void putByte(long address, byte value) {
        try {
            Narrow.PUT_BYTE.invokeExact(address, value);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static short getShort(long address) {
        try {
            return (short) Narrow.GET_SHORT.invokeExact(address);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static void putShort(long address, short value) {
        try {
            Narrow.PUT_SHORT.invokeExact(address, value);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static int getInt(long address) {
        try {
            return (int) Narrow.GET_INT.invokeExact(address);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static void putInt(long address, int value) {
        try {
            Narrow.PUT_INT.invokeExact(address, value);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /**
     * Returns a handle of type {@code (long to, long from)void} that copies eight bytes. Held in a constant, it is
     * compiled inline even on a rarely taken branch, where the methods here would stay calls.
     */
    public static MethodHandle wordCopier() {
        return MethodHandles.filterArguments(PUT_LONG, 1, GET_LONG);
    }

    /** Makes the page of an 8-byte-aligned address writable by adding zero atomically. */
    static void touch(long address) {
        try {
            long unused = (long) Rare.ADD.invokeExact((Object) null, address, 0L);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    static int pageBytes() {
        try {
            return (int) UNSAFE.getClass().getMethod("pageSize").invoke(UNSAFE);
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
    }

    /** The address of a direct buffer's first byte. */
    public static long addressOf(ByteBuffer direct) {
        try {
            return (long) Rare.GET_FIELD.invokeExact((Object) direct, Rare.ADDRESS_OFFSET);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    static long offsetOf(Field field) {
        try {
            return (long) handle("objectFieldOffset", methodType(long.class, Field.class))
                    .invokeExact(field);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** The caller checks that the object has a field at that offset. */
    static Object getReference(Object owner, long offset) {
        try {
            return (Object) Narrow.GET_REFERENCE.invokeExact(owner, offset);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** The caller checks that the object has a long and an int at those offsets. */
    static void putFields(Object owner, long longOffset, long longValue, long intOffset, int intValue) {
        try {
            Narrow.PUT_LONG_FIELD.invokeExact(owner, longOffset, longValue);
            Narrow.PUT_INT_FIELD.invokeExact(owner, intOffset, intValue);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Frees a buffer from {@code allocateDirect} now, not at some garbage collection. */
    public static void free(ByteBuffer direct) {
        try {
            Rare.CLEAN.invokeExact(direct);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Apart, because no pool needs them. */
    private static final class Narrow {
        static final MethodHandle GET_BYTE = handle("getByte", methodType(byte.class, long.class));
        static final MethodHandle PUT_BYTE = handle("putByte", methodType(void.class, long.class, byte.class));
        static final MethodHandle GET_SHORT = handle("getShort", methodType(short.class, long.class));
        static final MethodHandle PUT_SHORT = handle("putShort", methodType(void.class, long.class, short.class));
        static final MethodHandle GET_INT = handle("getInt", methodType(int.class, long.class));
        static final MethodHandle PUT_INT = handle("putInt", methodType(void.class, long.class, int.class));
        static final MethodHandle COPY = handle(
                "copyMemory", methodType(void.class, Object.class, long.class, Object.class, long.class, long.class));
        static final MethodHandle GET_REFERENCE =
                handle("getObject", methodType(Object.class, Object.class, long.class));
        static final MethodHandle PUT_LONG_FIELD =
                handle("putLong", methodType(void.class, Object.class, long.class, long.class));
        static final MethodHandle PUT_INT_FIELD =
                handle("putInt", methodType(void.class, Object.class, long.class, int.class));
        static final long ARRAY_START = arrayStart();

        private static long arrayStart() {
            try {
                return (int) handle("arrayBaseOffset", methodType(int.class, Class.class))
                        .invokeExact(byte[].class);
            } catch (Throwable e) {
                throw unchecked(e);
            }
        }
    }

    /** Apart, so that most programs do not pay for these handles at start-up. */
    private static final class Rare {
        static final MethodHandle CLEAN = handle("invokeCleaner", methodType(void.class, ByteBuffer.class));
        static final MethodHandle GET_FIELD = handle("getLong", methodType(long.class, Object.class, long.class));
        static final MethodHandle ADD =
                handle("getAndAddLong", methodType(long.class, Object.class, long.class, long.class));
        static final long ADDRESS_OFFSET = addressOffset();

        private static long addressOffset() {
            try {
                return offsetOf(Buffer.class.getDeclaredField("address"));
            } catch (NoSuchFieldException e) {
                throw unchecked(e);
            }
        }
    }

    private static MethodHandle handle(String name, MethodType type) {
        try {
            return MethodHandles.publicLookup()
                    .findVirtual(UNSAFE.getClass(), name, type)
                    .bindTo(UNSAFE);
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
    }

    /** Rethrows an error from a handle, and returns anything else as an exception to throw. */
    public static RuntimeException unchecked(Throwable e) {
        if (e instanceof Error error) {
            throw error;
        }
        return e instanceof RuntimeException runtime ? runtime : new IllegalStateException(e);
    }
}
