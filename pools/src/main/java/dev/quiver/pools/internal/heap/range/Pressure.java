package dev.quiver.pools.internal.heap.range;

/** How hard a request tries to stay under the limit. Each step comes when the one before has failed. */
public enum Pressure {
    NONE,

    /** It takes the cheapest place in any zone and nothing for later requests. The reserve gives way if that makes room. */
    TIGHT,

    /** Slabs and huge pages are broken up too, so that only the base pages under buffers count. */
    EXACT
}
