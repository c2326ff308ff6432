package dev.quiver.bench.measure;

import static java.util.stream.Collectors.joining;

import dev.quiver.Quiver;
import dev.quiver.QuiverAllocator;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.settings.Allocators;
import dev.quiver.internal.settings.Keys;
import dev.quiver.internal.settings.Settings;
import dev.quiver.internal.settings.TraceSettings;
import dev.quiver.spi.PoolProvider;
import dev.quiver.spi.PoolProvider.Trait;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * An allocator as the command line names it: one of the library's with its settings, a peer, or stock Netty with
 * its best flags.
 *
 * @param base the name alone
 * @param settings what follows it, such as {@code :pages=small}
 */
public record Contender(String base, String settings) {
    public static final String PRELOAD = "LD_PRELOAD";
    public static final String ARENA = "Arena";
    public static final String FAST = ARENA + ":fast=all";

    private static final String LIMIT = "limit";
    public static final String NETTY_TUNED = "NettyTuned";

    /** Its values are names. The comma of {@code Arena:trace=leaks,profile} or {@code :fast=lz4,flight} starts no new one. */
    public static final Knob<String> KNOB = Knob.of("--allocators", "A,B", Unit.TEXT, name -> name)
            .named("allocator", "Allocator")
            .splitAt(
                    Stream.concat(Stream.of(TraceSettings.Mode.values()).map(Enum::name), of(FAST).fastPaths().stream())
                            .collect(joining("|", "(?i),(?!\\s*(?:", ")\\s*(?:[,:]|$))")))
            .help("Allocators, each perhaps with settings: Netty,Arena:pages=small.");

    /**
     * The first lets Netty take memory without zeroing it. The next two make chunks of 512 MiB, which it keeps and reuses
     * for batches up to a quarter of that. The last lifts its cap, under which such chunks would leave it no arena.
     */
    private static final List<String> NETTY_TUNED_FLAGS = List.of(
            "-Dio.netty.tryReflectionSetAccessible=true",
            "-Dio.netty.allocator.pageSize=32768",
            "-Dio.netty.allocator.maxOrder=14",
            "-Dio.netty.maxDirectMemory=" + (1L << 40));

    /** Splits a name without looking it up. */
    public static Contender of(String name) {
        int colon = name.indexOf(':');
        return colon < 0
                ? new Contender(name.strip(), "")
                : new Contender(name.substring(0, colon).strip(), name.substring(colon));
    }

    /** Every allocator that can run here, the baselines first, but for those that are not meant to be fast. */
    public static List<String> names() {
        Stream<String> peers =
                Peer.LIBRARIES.stream().filter(peer -> peer.missing().isEmpty()).map(Peer::label);
        return withTuned(Stream.concat(Quiver.allocators().stream(), peers)
                .filter(name -> !of(name).has(Trait.DEBUGGING))
                .toList());
    }

    /** The names, with Arena on its fast paths after Arena. */
    public static List<String> withFast(List<String> names) {
        return names.stream()
                .flatMap(name -> name.equals(ARENA) ? Stream.of(name, FAST) : Stream.of(name))
                .toList();
    }

    /** The names, each followed by its tuned twin where it has one that can run here. */
    public static List<String> withTuned(List<String> names) {
        return names.stream()
                .flatMap(name -> {
                    Contender twin = of((name.equals(Allocators.UNSAFE) ? Peer.GLIBC.label() : name) + Peer.TUNED);
                    boolean runs = twin.is(NETTY_TUNED)
                            || (Peer.named(twin.base).isPresent()
                                    && twin.missing().isEmpty());
                    return runs ? Stream.of(name, twin.base) : Stream.of(name);
                })
                .toList();
    }

    /** Looks a name up in any letter case, among the allocators and a command's own extras, and checks its settings. */
    public static Contender checked(String name, List<String> extras) {
        Contender typed = of(name);
        Set<String> known = new LinkedHashSet<>(names());
        Stream.of(Peer.values()).flatMap(Peer::rows).forEach(known::add);
        known.addAll(Quiver.allocators());
        known.addAll(extras);
        String base = known.stream()
                .filter(typed.base::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> new BadInputException("Unknown allocator '" + typed.base + "'. The known ones are "
                        + String.join(", ", known) + "."));
        Contender contender = new Contender(base, typed.settings);
        return contender.check();
    }

    /** Returns this, unless one of its settings is bad. A row that is no allocator has those of Direct. */
    Contender check() {
        Settings.DEFAULTS
                .withSpec((isArrowsOwn() || provider().isPresent() ? manager() : "Direct") + settings)
                .check();
        return this;
    }

    public boolean is(String name) {
        return base.equalsIgnoreCase(name);
    }

    public String name() {
        return base + settings;
    }

    /** What the library or the agent is to be told. A tuned peer gets its own settings through its variables. */
    public String spec() {
        return manager()
                + peersKeys().stream()
                        .reduce(
                                settings,
                                (rest, key) -> rest.replaceAll("(?i):\\s*(quiver\\.)?" + key + "\\s*=[^:]*", ""));
    }

    /** With no settings but those which its variables depend on. */
    public Contender bare() {
        return new Contender(
                base,
                peersKeys().stream()
                        .filter(this::sets)
                        .map(key -> ":" + key + "=" + parsed().text(key).orElseThrow())
                        .collect(joining()));
    }

    /** With its best settings for a cold start and that many live bytes. */
    public Contender coldFor(long peakBytes) {
        return peersKeys().contains(Peer.RESERVE) && !sets(Peer.RESERVE) && peakBytes <= Peer.HUGE_RESERVE_BYTES
                ? with(Peer.RESERVE, Peer.HUGE_RESERVE_BYTES)
                : this;
    }

    public Contender with(String key, Object value) {
        return new Contender(base, settings + ":" + key + "=" + value);
    }

    public boolean sets(String key) {
        return parsed().text(key).isPresent();
    }

    /** Whether a setting does anything under it. False for a row that is no allocator. */
    public boolean obeys(String key) {
        String name = is("ByteBufferPool") ? "Direct" : manager();
        return peersKeys().contains(key)
                || ((isArrowsOwn() || Allocators.provider(name) != null) && Keys.isObeyed(name, key));
    }

    /** Under stock Netty's cap unless it has its own, as advice gives it. A pool may place buffers otherwise under a limit. */
    public Contender capped() {
        return obeys(LIMIT) && !sets(LIMIT) ? with(LIMIT, "jvm") : this;
    }

    public boolean has(Trait trait) {
        return provider().filter(provider -> provider.traits().contains(trait)).isPresent();
    }

    /** The library that a program needs on its class path for it. */
    public Optional<String> jar() {
        return manager().equals(Allocators.UNSAFE)
                ? Optional.of("arrow-memory-unsafe")
                : provider().flatMap(PoolProvider::needs);
    }

    private Optional<PoolProvider> provider() {
        return Optional.ofNullable(Allocators.provider(manager()));
    }

    private List<String> peersKeys() {
        return Peer.named(base)
                .filter(peer -> !is(peer.label()))
                .map(Peer::keys)
                .orElse(List.of());
    }

    private Settings parsed() {
        return Settings.DEFAULTS.withSpec(name());
    }

    /** The allocator as the library knows it. */
    public String manager() {
        if (is(NETTY_TUNED)) {
            return Allocators.NETTY;
        }
        return Peer.named(base).isPresent() ? Allocators.UNSAFE : base;
    }

    /** Whether it is one of Arrow's own managers, which obey no setting of a pool. */
    public boolean isArrowsOwn() {
        return manager().equals(Allocators.NETTY) || manager().equals(Allocators.UNSAFE);
    }

    public boolean hasFastPaths() {
        return !fastPaths().isEmpty();
    }

    private List<String> fastPaths() {
        return parsed().fastPaths();
    }

    /** The environment variables that its process needs. */
    public Map<String, String> variables() {
        Map<String, String> variables = new TreeMap<>();
        Peer.named(base).ifPresent(peer -> {
            peer.library().ifPresent(library -> variables.put(PRELOAD, library.toString()));
            variables.putAll(is(peer.label()) ? Map.of() : peer.tuning(parsed()));
        });
        return variables;
    }

    public List<String> jvmFlags() {
        return is(NETTY_TUNED) ? NETTY_TUNED_FLAGS : List.of();
    }

    /** Why this cannot run here: it is a peer that is not installed. */
    public Optional<String> missing() {
        return Peer.named(base).flatMap(Peer::missing);
    }

    /** Opens the allocator in a fork. Refuses where the fork was not started for it, which would measure another. */
    public QuiverAllocator open() {
        missing().ifPresent(why -> {
            throw new IllegalStateException(why);
        });
        boolean started =
                ManagementFactory.getRuntimeMXBean().getInputArguments().containsAll(jvmFlags())
                        && System.getenv().entrySet().containsAll(variables().entrySet())
                        && Peer.named(base).map(Peer::isLoaded).orElse(true);
        if (hasFastPaths() && !Boolean.getBoolean(Settings.AGENT_PROPERTY)) {
            throw new IllegalStateException(name() + " needs a JVM that was started with the agent.");
        }
        if (!started) {
            throw new IllegalStateException(base + " needs a JVM that was started for it, with "
                    + (variables().isEmpty() ? jvmFlags() : variables()));
        }
        return Quiver.builder().allocator(spec()).build();
    }
}
