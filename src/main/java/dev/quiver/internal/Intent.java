package dev.quiver.internal;

import dev.quiver.internal.arrow.ManagerInternals;
import dev.quiver.spi.Hint;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * What a vector is about to allocate, told to the manager factory by way of the thread. Arrow's own code runs in
 * between, so rounding, limits, listeners and accounting are as ever. A buffer that has grown in place is, to Arrow, a
 * new one that happens to lie over the old.
 */
public final class Intent {
    private static final ThreadLocal<@Nullable Intent> DECLARED = new ThreadLocal<>();
    private static final String MEMORY_PACKAGE = BufferAllocator.class.getPackageName();

    /** Spares a program without the agent the look at its thread. A thread sees its own write. */
    private static boolean anyDeclared;

    private final BufferAllocator allocator;
    private final Hint hint;
    private final String caller;
    private final @Nullable ArrowBuf old;
    private final @Nullable ArrowBuf oldBitmap;
    private boolean inPlace;

    private Intent(
            BufferAllocator allocator, Hint hint, String caller, @Nullable ArrowBuf old, @Nullable ArrowBuf oldBitmap) {
        this.allocator = allocator;
        this.hint = hint;
        this.caller = caller;
        this.old = old;
        this.oldBitmap = oldBitmap;
    }

    /**
     * Applies to this thread's next allocation from that allocator. {@link #fulfil} or {@link #withdraw} must follow.
     *
     * @param caller the end of the name of the class that will allocate, a dot, and its method
     * @param old the buffer that the caller will copy and then release
     * @param oldBitmap the same for a validity bitmap, which the new allocation is to hold behind the data
     */
    public static Intent declare(
            BufferAllocator allocator, Hint hint, String caller, @Nullable ArrowBuf old, @Nullable ArrowBuf oldBitmap) {
        Intent intent = new Intent(allocator, hint, caller, old, oldBitmap);
        if (!anyDeclared) {
            anyDeclared = true;
        }
        DECLARED.set(intent);
        return intent;
    }

    /** The one that applies to an allocation from that allocator now. */
    public static @Nullable Intent of(BufferAllocator allocator) {
        Intent intent = anyDeclared ? DECLARED.get() : null;
        return intent != null && intent.allocator == allocator ? intent : null;
    }

    public static void withdraw() {
        DECLARED.set(null);
    }

    public Hint hint() {
        return hint;
    }

    /** Whether the new buffer has the old one's contents already, so that the caller must not copy them. */
    public boolean isInPlace() {
        return inPlace;
    }

    /** Call it with the new buffer or, where there is a bitmap, with the new bitmap. The old one lies where data now belongs. */
    public void fulfil(ArrowBuf made) {
        withdraw();
        if (inPlace && oldBitmap != null) {
            made.setBytes(0, oldBitmap, 0, oldBitmap.capacity());
        }
    }

    /** The manager of the buffer that is replaced, if that starts its memory and nobody else holds any of it. */
    public @Nullable PoolManager replaced() {
        if (old == null
                || (oldBitmap != null && oldBitmap.getReferenceManager() != old.getReferenceManager())
                || !(ManagerInternals.soleManager(old, oldBitmap == null ? 1 : 2) instanceof PoolManager manager)) {
            return null;
        }
        // Arrow lays a bitmap right behind its data.
        boolean usual = old.memoryAddress() == manager.memoryAddress()
                && (oldBitmap == null || oldBitmap.memoryAddress() == old.memoryAddress() + old.capacity());
        return usual ? manager : null;
    }

    void grewInPlace() {
        inPlace = true;
    }

    /** False for an allocation that a listener or a subclass makes first, which must not get the vector's memory. */
    boolean isCallers() {
        String from = allocator.getClass().getPackageName();
        if (allocator.getListener() == AllocationListener.NOOP
                && (from.equals(MEMORY_PACKAGE)
                        || allocator.getClass().getName().equals("dev.quiver.QuiverAllocator"))) {
            return true;
        }
        return StackWalker.getInstance()
                .walk(frames -> frames.dropWhile(Intent::isOnTheWay)
                        .limit(1)
                        .anyMatch(frame -> (frame.getClassName() + "." + frame.getMethodName()).endsWith(caller)));
    }

    private static boolean isOnTheWay(StackWalker.StackFrame frame) {
        String name = frame.getClassName();
        return name.startsWith("dev.quiver.internal.")
                || name.startsWith("dev.quiver.tracing.internal.")
                || name.equals(MEMORY_PACKAGE + ".BaseAllocator")
                || name.equals(MEMORY_PACKAGE + ".RootAllocator")
                || name.equals(MEMORY_PACKAGE + ".ChildAllocator")
                || name.endsWith(".vector.BaseValueVector");
    }
}
