package dev.quiver.pools.internal.heap.range;

/**
 * Which of the pages that have idle memory are meant.
 *
 * @param reserve whether those of the reserve are
 * @param onlyMovable whether only whole pages that can be moved are
 * @param idleNanos how long they must have lain idle by {@code nowNanos}
 */
record Idle(boolean reserve, boolean onlyMovable, long idleNanos, long nowNanos) {
    static final Idle ALL = new Idle(true, false, 0, 0);
    static final Idle ALL_BUT_RESERVE = new Idle(false, false, 0, 0);
    static final Idle MOVABLE = new Idle(false, true, 0, 0);

    boolean accepts(Region region, int page) {
        return (reserve || !region.isReserved(page))
                && (!onlyMovable || region.isMovable(page))
                && (idleNanos == 0 || nowNanos - region.stampNanos(page) >= idleNanos);
    }
}
