package dev.quiver.pools.internal.heap;

/** Which unused pages are to go back to the system. */
@FunctionalInterface
interface Idle {
    Idle ALL = (unusedSinceNanos, reserved) -> true;
    Idle ALL_BUT_RESERVE = (unusedSinceNanos, reserved) -> !reserved;

    boolean accepts(long unusedSinceNanos, boolean reserved);
}
