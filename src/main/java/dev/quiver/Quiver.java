package dev.quiver;

import dev.quiver.internal.Bypass;
import dev.quiver.internal.Engine;
import dev.quiver.internal.arrow.ArrowInternals;
import dev.quiver.internal.settings.Allocators;
import dev.quiver.internal.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.AllocationListener;

/** Puts a Quiver allocator under Arrow: for the whole JVM, or for one {@code RootAllocator}. */
public final class Quiver {
    private Quiver() {}

    /**
     * Makes every later {@code new RootAllocator()} obey {@code arrow.allocation.manager.type} and the
     * {@code quiver.*} settings. They all share one pool. Where Arrow would have chosen Netty, its limit is {@code jvm}
     * unless another is set. Allocators that already exist keep their manager, and a second call changes nothing.
     *
     * @throws SettingsException for an unknown allocator, a bad value or a misspelt key
     */
    public static void install() {
        ArrowInternals.initializeArrow();
        Engine engine = Engine.global();
        Bypass.installed(ArrowInternals.defaultFactoryIfAny(), engine);
        ArrowInternals.setDefaultFactory(engine.factory());
        if (engine.settings().exactRounding()) {
            ArrowInternals.makeDefaultRoundingExact();
        }
    }

    /**
     * Starts on one allocator with a pool of its own. System properties and environment variables give the defaults,
     * and where they name no allocator it is Arena.
     */
    public static Builder builder() {
        return new Builder();
    }

    /** The names of the allocators on the class path, Arrow's own two first. */
    public static List<String> allocators() {
        return Allocators.names();
    }

    /** The figures of the pool that {@link #install()} made; empty before that, and under Arrow's own managers. */
    public static Optional<PoolStatistics> statistics() {
        return Engine.globalIfOpen().filter(Engine::hasPool).map(Engine::statistics);
    }

    /** Returns the idle memory of the pool that {@link #install()} made to the system. */
    public static void trim() {
        Engine.globalIfOpen().ifPresent(Engine::trim);
    }

    /** Collects settings. A later call overrides an earlier one; bad values throw {@link SettingsException}. */
    public static final class Builder {
        private Settings settings = Settings.fromEnvironment();
        private AllocationListener listener = AllocationListener.NOOP;
        private long maxAllocationBytes = Long.MAX_VALUE;

        private Builder() {}

        /** The allocator's name, perhaps with settings after it: {@code Arena:pages=small:limit=1g}. */
        public Builder allocator(String spec) {
            settings = settings.withSpec(spec);
            return this;
        }

        /** Any setting, with or without its {@code quiver.} prefix: {@code set("rounding", "exact")}. */
        public Builder set(String key, String value) {
            settings = settings.with(key, value);
            return this;
        }

        /** The cap on bytes that the pool holds, live and idle. */
        public Builder limit(long bytes) {
            return set("limit", Long.toString(bytes));
        }

        /** Bytes that are pre-touched at the start and kept. */
        public Builder reserve(long bytes) {
            return set("reserve", Long.toString(bytes));
        }

        /** How long memory lies unused before it goes back to the system. */
        public Builder idle(Duration time) {
            return set("idle", time.toMillis() + "ms");
        }

        /** Arrow's own limit, on live bytes alone, as in {@code new RootAllocator(bytes)}. */
        public Builder maxAllocation(long bytes) {
            if (bytes < 0) {
                throw new SettingsException("maxAllocation is " + bytes + ", but cannot be negative.");
            }
            maxAllocationBytes = bytes;
            return this;
        }

        /** The program's own listener. */
        public Builder listener(AllocationListener listener) {
            this.listener = listener;
            return this;
        }

        /** Makes the allocator and its pool. Closing the allocator closes the pool. */
        public QuiverAllocator build() {
            ArrowInternals.initializeArrow();

            Engine engine = Engine.open(settings.allocator() == null ? settings.withSpec("Arena") : settings);
            try {
                return new QuiverAllocator(engine, listener, maxAllocationBytes);
            } catch (RuntimeException | Error e) {
                engine.close();
                throw e;
            }
        }
    }
}
