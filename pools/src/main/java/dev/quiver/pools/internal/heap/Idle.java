package dev.quiver.pools.internal.heap;

/** Which of the held pages that nothing uses are meant. */
@FunctionalInterface
interface Idle {
    Idle ALL = (region, page) -> true;
    Idle ALL_BUT_RESERVE = (region, page) -> !region.isReserved(page);
    Idle UNTOUCHED = Region::isUntouched;
    Idle SPARSE = (region, page) -> region.extent.isSparse();
    Idle USUAL = (region, page) -> !region.extent.isSparse() && !region.isReserved(page);
    Idle MOVABLE = (region, page) -> region.extent.moves() && !region.isReserved(page) && !region.isUntouched(page);

    boolean accepts(Region region, int page);
}
