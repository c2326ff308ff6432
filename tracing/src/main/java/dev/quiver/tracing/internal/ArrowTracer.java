package dev.quiver.tracing.internal;

import static java.util.Objects.requireNonNull;

import dev.quiver.PoolStatistics;
import dev.quiver.internal.ArrowFigures;
import dev.quiver.internal.Limits;
import dev.quiver.internal.Tracer;
import dev.quiver.internal.diagnostics.Words;
import dev.quiver.internal.settings.TraceSettings;
import dev.quiver.internal.text.Units;
import dev.quiver.spi.Pool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.AllocationOutcome;
import org.apache.arrow.memory.AllocationOutcomeDetails;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** Shows a {@link Session} what Arrow's allocators do. */
final class ArrowTracer implements Tracer, Session.Client {
    private final @Nullable Pool pool;
    private final Limits limits;
    private final Roots roots = new Roots();
    private final Origins origins = new Origins();
    private final Session session;
    private final @Nullable AskedSizes asked;

    private ArrowTracer(TraceSettings settings, String allocator, @Nullable Pool pool, Limits limits) {
        this.pool = pool;
        this.limits = limits;
        session = new Session(settings, allocator, pool, roots, this);
        asked = session.recorder == null && session.waste == null
                ? null
                : new AskedSizes(session.recorder == null ? Waste.LEAST_BUFFER_BYTES : 0);
    }

    static Tracer start(TraceSettings settings, String allocator, @Nullable Pool pool, Limits limits) {
        ArrowTracer tracer = new ArrowTracer(settings, allocator, pool, limits);
        tracer.session.start();
        return tracer;
    }

    @Override
    public AllocationManager.Factory decorate(AllocationManager.Factory plain) {
        AllocationManager.Factory factory =
                session.leaks == null ? plain : new RefusingFactory(plain, session::exhausted);
        // The sampler notes the roots itself, and comes last, because only the outermost manager learns of transfers.
        Watcher outermost = session.sampler != null ? session.sampler : this::noteRoot;
        for (Watcher watcher : Arrays.asList(asked, session.waste, session.recorder, session.stacks, outermost)) {
            factory = watcher == null ? factory : new WatchingFactory(factory, watcher);
        }
        return factory;
    }

    @Override
    public AllocationListener listener(AllocationListener own) {
        // A child allocator inherits its parent's listener, which already reports.
        return own instanceof TracingListener ? own : new TracingListener(own, this);
    }

    @Override
    public void rounded(long askedBytes, long bytes) {
        if (asked != null) {
            asked.rounded(askedBytes, bytes);
        }
    }

    @Override
    public void rootCreated(BufferAllocator root) {
        roots.note(root);
        created(root);
    }

    @Override
    public void closing(BufferAllocator allocator) {
        boolean isRoot = allocator.getParentAllocator() == null;
        // An allocator can be closed again.
        boolean isOpen =
                (isRoot && roots.remove(allocator)) || origins.of(allocator).isPresent();
        if (session.leaks != null && isOpen && (isRoot || allocator.getAllocatedMemory() > 0)) {
            session.leaks.closing(
                    scope(allocator),
                    isRoot
                            ? "as a root allocator closes"
                            : "as the allocator " + Words.quoted(allocator.getName()) + " closes",
                    isRoot);
        }
        origins.closed(allocator);
    }

    @Override
    public Runnable foreign(AllocationManager manager, BufferAllocator owner) {
        List<Watcher.Watch> watches = new ArrayList<>();
        if (session.sampler != null) {
            watches.add(session.sampler.foreign(owner, manager.getSize()));
        }
        if (session.recorder != null) {
            watches.add(session.recorder.foreign(manager.getSize()));
        }
        watches.forEach(watch -> watch.allocated(0, manager));
        return () -> watches.forEach(Watcher.Watch::released);
    }

    @Override
    public void close() {
        session.close();
    }

    @Override
    public Leaks.Scope everything(Sampler sampler) {
        Set<BufferAllocator> open = origins.openRoots();
        open.addAll(roots.all());
        return new AllocatorScope(open, sampler, origins);
    }

    @Override
    public PoolStatistics statistics() {
        return pool == null ? ArrowFigures.of(roots.all()) : pool.quickStatistics();
    }

    @Override
    public OptionalLong limitBytes() {
        return limits.limitBytes(roots.all());
    }

    @Override
    public long refusals() {
        return limits.refusals();
    }

    @Override
    public long openChildren() {
        return Limits.descendants(roots.all()).size();
    }

    Optional<String> leakReport(BufferAllocator allocator) {
        return session.leaks != null && roots.contains(allocator.getRoot())
                ? Optional.of(Leaks.report(scope(allocator)))
                : Optional.empty();
    }

    void created(BufferAllocator allocator) {
        if (session.leaks != null) {
            origins.created(allocator);
        }
    }

    void childClosed(BufferAllocator child) {
        if (session.leaks != null) {
            origins.closed(child);
        }
    }

    /** Arrow's limit has stopped an allocation, which the program's listener may yet make room for. */
    void limited(long bytes, AllocationOutcome outcome) {
        if (session.stacks != null) {
            session.stacks.log().refused(bytes, outcome);
        }
    }

    /** It has not. */
    void refused(long bytes, AllocationOutcome outcome) {
        limits.onFailedAllocation(bytes, outcome);
        Leaks leaks = session.leaks;
        if (leaks != null) {
            outcome.getDetails()
                    .map(AllocationOutcomeDetails::getFailedAllocator)
                    .ifPresent(full -> leaks.refused(
                            "the allocator " + Words.quoted(full.getName()) + ", whose limit is "
                                    + Units.formatBytes(full.getLimit()) + ",",
                            bytes,
                            () -> scope(full)));
        }
    }

    private Leaks.Scope scope(BufferAllocator allocator) {
        return new AllocatorScope(Set.of(allocator), requireNonNull(session.sampler), origins);
    }

    private Watcher.@Nullable Watch noteRoot(@Nullable BufferAllocator allocator, long bytes) {
        roots.note(requireNonNull(allocator));
        return null;
    }
}
