package dev.quiver.agent.patch;

import java.util.Locale;

/** What a {@link Site} is for. In any one class, the sites of a feature are patched together or not at all. */
public enum Feature {
    ALLOCATOR,
    IMPORTS,
    TRACING,
    GUARD,
    SLOW_LZ4,
    OPENERS,
    /** Placed by a {@link Watch}, and never by the agent. */
    WATCH,
    GROWTH,
    LZ4("vector.VectorLoader", "Lz4Handlers"),
    STREAMS("vector.ipc.ReadChannel", "StreamHandlers"),
    FLIGHT("flight.ArrowMessage", "FlightHandlers");

    /** The class, below Arrow's package, whose loader sees all that the handlers need. */
    public final String anchor;

    /** The class in the bridge, for a fast path; else empty. */
    public final String handlers;

    Feature() {
        this("memory.AllocationManager", "");
    }

    Feature(String anchor, String handlers) {
        this.anchor = anchor;
        this.handlers = handlers;
    }

    public boolean isFastPath() {
        return !handlers.isEmpty();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
