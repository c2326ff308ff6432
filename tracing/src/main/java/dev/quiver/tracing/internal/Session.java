package dev.quiver.tracing.internal;

import static java.util.Objects.requireNonNull;

import dev.quiver.PoolStatistics;
import dev.quiver.internal.os.AtExit;
import dev.quiver.internal.settings.TraceSettings;
import dev.quiver.internal.settings.TraceSettings.Mode;
import dev.quiver.spi.Pool;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** The tracers of one pool, from its start until it closes or the JVM exits. It loads no Arrow class. */
public final class Session {
    private static final List<Session> OPEN = new CopyOnWriteArrayList<>();

    /** What only the pool's user knows. */
    interface Client {
        /** Every buffer, for the sampler that recorded them. */
        Leaks.Scope everything(Sampler sampler);

        /** All but the huge pages. */
        PoolStatistics statistics();

        OptionalLong limitBytes();

        long refusals();

        long openChildren();
    }

    final String allocator;
    final Client client;
    final @Nullable Stacks stacks;
    final @Nullable Recorder recorder;
    final @Nullable Sampler sampler;
    final @Nullable Leaks leaks;
    final @Nullable Waste waste;

    private final Set<Mode> modes;
    private final @Nullable Pool pool;
    private final Path directory;
    private final @Nullable Profile profile;
    private final HugePageGauge hugePages = new HugePageGauge(System::nanoTime);
    private final List<Runnable> withdrawals = new ArrayList<>();

    Session(TraceSettings settings, String allocator, @Nullable Pool pool, Roots roots, Client client) {
        this.allocator = allocator;
        this.pool = pool;
        this.client = client;
        modes = settings.modes();
        directory = settings.directory();
        stacks = modes.contains(Mode.STACKS)
                ? new Stacks(new StackLog(System.err, settings.stackCount(), settings.minBytes(), settings.maxBytes()))
                : null;
        recorder = modes.contains(Mode.RECORD) ? Recorder.start(directory) : null;
        profile = modes.contains(Mode.PROFILE) ? new Profile(settings.sampleBytes() == 0) : null;
        sampler = profile != null || modes.contains(Mode.LEAKS)
                ? new Sampler(settings.sampleBytes(), roots, profile)
                : null;
        leaks = modes.contains(Mode.LEAKS) ? new Leaks(settings.implied() ? null : directory) : null;
        waste = stacks != null || profile != null ? new Waste() : null;
    }

    public static List<Session> allOpen() {
        return List.copyOf(OPEN);
    }

    /** The buffers open in {@code allocator} and its descendants; empty unless this session tracks its leaks. */
    public Optional<String> leakReport(BufferAllocator allocator) {
        return client instanceof ArrowTracer arrows ? arrows.leakReport(allocator) : Optional.empty();
    }

    /** Writes the profile so far and returns its page; empty unless this session keeps one. */
    public Optional<Path> writeProfile() throws IOException {
        return profile == null || sampler == null
                ? Optional.empty()
                : Optional.of(ProfileFiles.write(directory, allocator, profile, sampler)
                        .toAbsolutePath());
    }

    Optional<String> leakReport() {
        return leaks == null ? Optional.empty() : Optional.of(Leaks.report(everything()));
    }

    long hugePageBytes() {
        return pool == null ? 0 : hugePages.bytes(pool.quickStatistics(), pool::statistics);
    }

    /** Call it once the client is whole. */
    synchronized void start() {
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
            leaks.begin(this::everything);
        }
    }

    /** The pool or manager has no more. */
    void exhausted(long bytes) {
        if (leaks != null) {
            leaks.refused("the pool " + allocator, bytes, this::everything);
        }
    }

    void close() {
        if (leaks != null) {
            leaks.end();
        }
        end();
    }

    Leaks.Scope everything() {
        return client.everything(requireNonNull(sampler));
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
}
