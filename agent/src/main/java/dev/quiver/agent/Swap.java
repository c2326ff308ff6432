package dev.quiver.agent;

import java.util.List;

/** The code of one fast path, as bound to one copy of Arrow. */
public interface Swap {
    /** A class from each package into which it reflects. */
    List<Class<?>> classesToOpen();

    /** Throws if the code that it depends on is not as it expects. */
    void check() throws ReflectiveOperationException;

    /** What the patched code is to use in place of {@code value}. */
    Object swap(FastHook hook, Object value);
}
