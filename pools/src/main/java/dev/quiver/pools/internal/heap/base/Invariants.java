package dev.quiver.pools.internal.heap.base;

/** For the {@code checkInvariants} methods, which tests call after every step. */
public final class Invariants {
    private Invariants() {}

    public static void check(boolean holds, String invariant) {
        if (!holds) {
            throw new IllegalStateException("Broken invariant: " + invariant);
        }
    }
}
