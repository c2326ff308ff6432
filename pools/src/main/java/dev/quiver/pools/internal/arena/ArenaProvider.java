package dev.quiver.pools.internal.arena;

import dev.quiver.pools.internal.Machine;
import dev.quiver.pools.internal.heap.CoalescingPool;
import dev.quiver.pools.internal.heap.Ticker;
import dev.quiver.pools.internal.heap.range.ExtentSource;
import dev.quiver.pools.internal.heap.range.WholeExtents;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolProvider;
import dev.quiver.spi.PoolSettings;
import java.util.Set;

/** Huge-page, mapped arenas. */
public final class ArenaProvider implements PoolProvider {
    private static final String NAME = "Arena";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Set<String> settings() {
        return Set.of("limit", "reserve", "idle", "pages", "pretouch");
    }

    @Override
    public Set<Trait> traits() {
        return Set.of(Trait.GROWS);
    }

    @Override
    public Pool create(PoolSettings settings) {
        return create(settings, Machine.real(), Ticker.real());
    }

    public static CoalescingPool create(PoolSettings settings, Machine machine, Ticker ticker) {
        return new CoalescingPool(NAME, settings, source(settings, machine), machine, ticker);
    }

    private static ExtentSource source(PoolSettings settings, Machine machine) {
        String whyNot = machine.whyNoPageControl();
        if (whyNot == null) {
            return new PagedExtents(machine, settings);
        }
        machine.notice(whyNot + ", so Arena pools memory from malloc, in small pages.");
        return new WholeExtents(machine, settings.limitBytes());
    }
}
