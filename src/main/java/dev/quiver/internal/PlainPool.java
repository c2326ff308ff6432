package dev.quiver.internal;

import static java.util.Objects.requireNonNull;

import dev.quiver.SettingsException;
import dev.quiver.internal.os.DirectViews;
import dev.quiver.internal.os.UnsafeAccess;
import dev.quiver.internal.pool.Exhaustion;
import dev.quiver.internal.pool.ForwardingPool;
import dev.quiver.internal.pool.ListedPool;
import dev.quiver.internal.settings.Allocators;
import dev.quiver.internal.settings.Settings;
import dev.quiver.spi.Block;
import dev.quiver.spi.Hint;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolProvider;
import org.jspecify.annotations.Nullable;

/** Settings put to work for a program without Arrow: any pool by name, filled and traced as asked. */
public final class PlainPool extends ForwardingPool {
    private final String name;
    private final ListedPool listed;
    private final boolean traced;
    private final boolean keepsAddresses;
    private final boolean grows;
    private final DirectViews views = new DirectViews();
    private volatile boolean closed;

    private PlainPool(Pool outermost, ListedPool listed, Settings settings) {
        super(outermost);
        this.listed = listed;
        name = requireNonNull(settings.allocator());
        traced = !settings.trace().modes().isEmpty();
        keepsAddresses = listed.isBuiltIn() && settings.reserveBytes() == 0;
        // A tracer that records refuses growth itself, and notes that it was asked for.
        grows = settings.with("trace", "none").growsInPlace();
    }

    /**
     * Opens the pool that a spec names.
     *
     * @param spec a name with settings, or settings alone, which then are those of {@code otherwise}
     */
    public static PlainPool open(String spec, String otherwise) {
        String whyNot = UnsafeAccess.whyUnavailable();
        if (whyNot != null) {
            throw new SettingsException(whyNot);
        }
        boolean named = !spec.isBlank() && !spec.split(":", 2)[0].contains("=");
        Settings settings = Settings.fromEnvironment().withSpec(named ? spec : otherwise + ":" + spec);
        String name = Allocators.canonical(requireNonNull(settings.allocator()));
        PoolProvider provider = Allocators.provider(name);
        if (provider == null) {
            throw new SettingsException(
                    name
                            + " is one of Arrow's own managers, and serves only Arrow. Choose a pool, such as Arena, Direct or NettyPooled.");
        }
        settings = settings.check();
        settings.reportUnused(name);
        Tracer.Provider tracing = PoolOpener.tracing(settings);
        ListedPool listed =
                PoolOpener.open(provider, settings, /* standsIn= */ false).keep();
        try {
            Pool filled = FillingPool.around(listed, settings.fill());
            Pool pool = tracing == null
                    ? filled
                    : tracing.around(filled, settings.trace(), name, settings.limitBytes(), listed::refusals);
            return new PlainPool(pool, listed, settings);
        } catch (RuntimeException | Error e) {
            listed.close();
            throw e;
        }
    }

    /** Its blocks are to be shown to a program only through these. */
    public DirectViews views() {
        return views;
    }

    /** Whether a block may be asked to grow. */
    public boolean grows() {
        return grows;
    }

    @Override
    protected Block obtain(long bytes, @Nullable Hint hint) {
        Exhaustion.checkRequest(name, bytes, closed);
        return forward(bytes, hint);
    }

    /** Call it after each release. */
    public void released() {
        if (closed) {
            listed.trim();
        }
    }

    /** One of Quiver's pools returns its memory now, and its addresses only once no view is left that could crash the JVM. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            if (traced) {
                pool.close();
            }
        } finally {
            if (keepsAddresses) {
                listed.trim();
                listed.closeAfter(views.anchor());
            } else {
                listed.close();
            }
        }
    }
}
