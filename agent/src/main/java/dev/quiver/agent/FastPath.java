package dev.quiver.agent;

import java.util.Locale;

/** A value of {@code quiver.fast}. */
enum FastPath {
    LZ4("vector.VectorLoader", "Lz4Swap"),
    STREAMS("vector.ipc.ReadChannel", "StreamSwap"),
    FLIGHT("flight.ArrowMessage", "FlightSwap");

    /** The class, below Arrow's package, whose loader sees all that the swap needs. */
    final String anchor;

    /** The {@link Swap} in the bridge. */
    final String swap;

    FastPath(String anchor, String swap) {
        this.anchor = anchor;
        this.swap = swap;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
