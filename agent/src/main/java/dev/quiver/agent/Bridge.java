package dev.quiver.agent;

import java.util.function.Supplier;

/** The core as bound to one copy of Arrow. Every {@code Object} here is of that copy's types. */
public interface Bridge {
    /** The module of the core, which is the program's own where it ships Quiver. */
    Module coreModule();

    /** Opens the pool where it is not open yet, and returns its factory. The calls below need it. */
    Object start();

    /** A factory that asks for the real one only when it is used. */
    Object deferred(Supplier<Object> factory);

    /** The allocator's name. */
    String allocator();

    /** The name and the settings that were given. */
    String describeSettings();

    /** What to add about the limit, where the settings do not show it; else empty. */
    String describeLimit();

    String describeStatistics();

    /** For the hooks that return nothing. */
    void observe(Hook hook, Object value);
}
