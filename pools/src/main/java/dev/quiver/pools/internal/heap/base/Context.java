package dev.quiver.pools.internal.heap.base;

import dev.quiver.internal.os.SystemCallException;
import dev.quiver.pools.internal.Machine;
import dev.quiver.pools.internal.PendingGrowth.Grant;
import dev.quiver.spi.PoolSettings.Pretouch;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/**
 * What a pool gives each of its tiers.
 *
 * @param makeRoom returns the idle memory, of any tier, that should go before that many new bytes are taken
 */
public record Context(
        Machine machine, Holdings holdings, Pretouch pretouch, LongSupplier clockNanos, LongConsumer makeRoom) {
    public long nanos() {
        return clockNanos.getAsLong();
    }

    /** Who turns pre-touching off may mean to ask for more than will ever be written. */
    public boolean checksFreeMemory() {
        return pretouch != Pretouch.NEVER;
    }

    /** Throws if the system could not back the bytes. */
    public void admit(Grant grant, long bytes) throws SystemCallException {
        if (checksFreeMemory()) {
            machine.grants().admit(grant, bytes, nanos());
        }
    }
}
