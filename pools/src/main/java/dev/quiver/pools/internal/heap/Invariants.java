package dev.quiver.pools.internal.heap;

/** For the {@code checkInvariants} methods, which tests call after every step. */
final class Invariants {
    private Invariants() {}

    static void check(boolean holds, String invariant) {
        if (!holds) {
            throw new IllegalStateException("Broken invariant: " + invariant);
        }
    }
}
