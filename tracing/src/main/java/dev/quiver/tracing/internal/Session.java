package dev.quiver.tracing.internal;

import dev.quiver.PoolStatistics;
import dev.quiver.internal.ArrowFigures;
import dev.quiver.internal.Limits;
import dev.quiver.internal.TraceSettings;
import dev.quiver.internal.TraceSettings.Mode;
import dev.quiver.internal.Tracer;
import dev.quiver.internal.os.AtExit;
import dev.quiver.spi.Pool;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** The tracers of one engine, from its start until it closes or the JVM exits. */
public final class Session implements Tracer {
    private static final List<Session> OPEN = new CopyOnWriteArrayList<>();

    private final String allocator;
    private final @Nullable Pool pool;
    private final Limits limits;
    private final Path directory;
    private final Roots roots = new Roots();
    private final @Nullable Stacks stacks;
    private final @Nullable Recorder recorder;
    private final @Nullable Profile profile;
    private final @Nullable Sampler sampler;
    private final @Nullable Leaks leaks;
    private final @Nullable Waste waste;
    private final @Nullable AskedSizes asked;

    private final HugePageGauge hugePages = new HugePageGauge(System::nanoTime);
    private final List<Runnable> withdrawals = new ArrayList<>();

    /** The service that the core looks for. */
    public static final class Provider implements Tracer.Provider {
        @Override
        public Tracer open(TraceSettings settings, String allocator, @Nullable Pool pool, Limits limits) {
            Session session = new Session(settings, allocator, pool, limits);
            session.publish(settings.modes());
            return session;
        }
    }

    private Session(TraceSettings settings, String allocator, @Nullable Pool pool, Limits limits) {
        this.limits = limits;
        this.allocator = allocator;
        this.pool = pool;
        Set<Mode> modes = settings.modes();
        directory = settings.directory();
        stacks = modes.contains(Mode.STACKS)
                ? new Stacks(new StackLog(System.err, settings.stackCount(), settings.minBytes(), settings.maxBytes()))
                : null;
        recorder = modes.contains(Mode.RECORD) ? Recorder.start(directory) : null;
        profile = modes.contains(Mode.PROFILE) ? new Profile(settings.sampleBytes() == 0) : null;
        sampler = profile != null || modes.contains(Mode.LEAKS)
                ? new Sampler(settings.sampleBytes(), roots, profile)
                : null;
        leaks = sampler != null && modes.contains(Mode.LEAKS)
                ? new Leaks(sampler, roots, settings.implied() ? null : directory)
                : null;
        waste = stacks != null || profile != null ? new Waste() : null;
        asked = recorder == null && waste == null
                ? null
                : new AskedSizes(recorder == null ? Waste.LEAST_BUFFER_BYTES : 0);
    }

    public static List<Session> allOpen() {
        return List.copyOf(OPEN);
    }

    @Override
    public AllocationManager.Factory decorate(AllocationManager.Factory plain) {
        Leaks reports = leaks;
        AllocationManager.Factory factory =
                reports == null ? plain : new RefusingFactory(plain, bytes -> reports.exhausted(allocator, bytes));
        // The sampler notes the roots itself, and comes last, because only the outermost manager learns of transfers.
        Watcher outermost = sampler != null ? sampler : this::noteRoot;
        for (Watcher watcher : Arrays.asList(asked, waste, recorder, stacks, outermost)) {
            factory = watcher == null ? factory : new WatchingFactory(factory, watcher);
        }
        return factory;
    }

    @Override
    public AllocationListener listener(AllocationListener own) {
        // A child allocator inherits its parent's listener, which already reports.
        return own instanceof TracingListener
                ? own
                : new TracingListener(own, limits, stacks == null ? null : stacks.log(), leaks);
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
        if (leaks != null) {
            leaks.origins.created(root);
        }
    }

    @Override
    public void closing(BufferAllocator closing) {
        if (leaks != null) {
            leaks.closing(closing);
        } else if (closing.getParentAllocator() == null) {
            roots.remove(closing);
        }
    }

    @Override
    public Runnable foreign(AllocationManager manager, BufferAllocator owner) {
        List<Watcher.Watch> watches = new ArrayList<>();
        if (sampler != null) {
            watches.add(sampler.foreign(owner, manager.getSize()));
        }
        if (recorder != null) {
            watches.add(recorder.foreign(manager.getSize()));
        }
        watches.forEach(watch -> watch.allocated(manager));
        return () -> watches.forEach(Watcher.Watch::released);
    }

    @Override
    public void close() {
        if (leaks != null) {
            leaks.end();
        }
        end();
    }

    /** All but the leak check, which at exit waits for the program's own hooks. */
    private synchronized void end() {
        if (!OPEN.remove(this)) {
            return;
        }
        if (recorder != null) {
            recorder.close();
        }
        if (stacks != null) {
            stacks.log().printSummary();
        }
        if (waste != null) {
            waste.printTotals();
        }
        try {
            writeProfile().ifPresent(page -> Output.say("the profile is in " + page));
        } catch (IOException e) {
            Output.say("the profile was not saved (" + e + "). Point quiver.trace.dir at another folder.");
        }
        withdrawals.forEach(Runnable::run);
    }

    /** The buffers open in {@code allocator} and its descendants; empty unless this session tracks its leaks. */
    public Optional<String> leakReport(BufferAllocator allocator) {
        return leaks != null && roots.contains(allocator.getRoot())
                ? Optional.of(leaks.report(List.of(allocator)))
                : Optional.empty();
    }

    /** Writes the profile so far and returns its page; empty unless this session keeps one. */
    public Optional<Path> writeProfile() throws IOException {
        return profile == null || sampler == null
                ? Optional.empty()
                : Optional.of(ProfileFiles.write(directory, allocator, profile, sampler)
                        .toAbsolutePath());
    }

    Optional<String> leakReport() {
        return leaks == null ? Optional.empty() : Optional.of(leaks.report(roots.all()));
    }

    String allocator() {
        return allocator;
    }

    /** All but the huge pages. */
    PoolStatistics statistics() {
        return pool == null ? ArrowFigures.of(roots.all()) : pool.quickStatistics();
    }

    long hugePageBytes() {
        return pool == null ? 0 : hugePages.bytes(pool.quickStatistics(), pool::statistics);
    }

    OptionalLong limitBytes() {
        return limits.limitBytes(roots.all());
    }

    long refusals() {
        return limits.refusals();
    }

    long openChildren() {
        return Limits.openChildren(roots.all());
    }

    private synchronized void publish(Set<Mode> modes) {
        // The classes behind JMX and JFR take long to load, so only their own branch may touch them.
        if (modes.contains(Mode.JMX)) {
            withdrawals.add(JmxPool.register(this));
        }
        if (modes.contains(Mode.JFR)) {
            withdrawals.add(PoolEvents.register(this));
        }
        OPEN.add(this);
        withdrawals.add(AtExit.register(this::end));
        if (leaks != null) {
            leaks.begin();
        }
    }

    private Watcher.@Nullable Watch noteRoot(BufferAllocator allocator, long bytes) {
        roots.note(allocator);
        return null;
    }
}
