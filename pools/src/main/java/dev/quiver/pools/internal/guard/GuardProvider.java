package dev.quiver.pools.internal.guard;

import dev.quiver.internal.settings.Allocators;
import dev.quiver.internal.settings.Settings;
import dev.quiver.pools.internal.arena.ArenaProvider;
import dev.quiver.pools.internal.heap.Ticker;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolProvider;
import dev.quiver.spi.PoolSettings;
import java.util.Set;

/** For tests and staging: red zones and a quarantine, on Arena's memory, which is safe to read late. */
public final class GuardProvider implements PoolProvider {
    @Override
    public String name() {
        return Allocators.GUARD;
    }

    @Override
    public Set<String> settings() {
        return Set.of("limit", "idle");
    }

    @Override
    public Set<Trait> traits() {
        return Set.of(Trait.DEBUGGING);
    }

    @Override
    public Pool create(PoolSettings settings) {
        // Guard applies the limit itself, to buffers without their red zones, so a program that fitted it still does.
        Pool memory = new ArenaProvider().create(Settings.DEFAULTS.with("limit", "none"));
        return new GuardPool(memory, settings, Ticker.real());
    }
}
