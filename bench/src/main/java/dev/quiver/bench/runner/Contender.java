package dev.quiver.bench.runner;

import dev.quiver.Quiver;
import dev.quiver.QuiverAllocator;
import dev.quiver.bench.cli.BadInputException;
import dev.quiver.internal.Allocators;
import dev.quiver.internal.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * An allocator as the command line names it: one of the library's with its settings, a preloaded peer, or stock Netty
 * with its best flags.
 *
 * @param base the name alone
 * @param settings what follows it, such as {@code :pages=small}
 */
public record Contender(String base, String settings) {
    public static final String NETTY_TUNED = "NettyTuned";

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

    /** Every allocator that can run here, the baselines first. */
    public static List<String> names() {
        List<String> names = new ArrayList<>(Quiver.allocators());
        names.add(1, NETTY_TUNED);
        Stream.of(Peer.values()).filter(peer -> peer.library().isPresent()).forEach(peer -> names.add(peer.label()));
        return names;
    }

    /** Looks a name up in any letter case, among the allocators and a command's own extras, and checks its settings. */
    public static Contender checked(String name, List<String> extras) {
        Contender typed = of(name);
        List<String> known = Stream.of(
                        names().stream(), Stream.of(Peer.values()).map(Peer::label), extras.stream())
                .flatMap(Function.identity())
                .distinct()
                .toList();
        String base = known.stream()
                .filter(typed.base::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> new BadInputException("Unknown allocator '" + typed.base + "'. The known ones are "
                        + String.join(", ", known) + "."));
        Settings.DEFAULTS.withSpec(name).withSpec(Allocators.UNSAFE).check();
        return new Contender(base, typed.settings);
    }

    public String name() {
        return base + settings;
    }

    /** What the library or the agent is to be told. */
    public String spec() {
        String manager = Peer.named(base).isPresent() ? Allocators.UNSAFE : base;
        return (base.equalsIgnoreCase(NETTY_TUNED) ? Allocators.NETTY : manager) + settings;
    }

    /** The library for {@code LD_PRELOAD}. */
    public Optional<Path> preload() {
        return Peer.named(base).flatMap(Peer::library);
    }

    public List<String> jvmFlags() {
        return base.equalsIgnoreCase(NETTY_TUNED) ? NETTY_TUNED_FLAGS : List.of();
    }

    /** Why this cannot run here: it is a peer that is not installed. */
    public Optional<String> missing() {
        return Peer.named(base)
                .filter(peer -> peer.library().isEmpty())
                .map(peer -> peer.label() + " is not installed; Debian's package is " + peer.debianPackage());
    }

    /** Opens the allocator in a fork. Refuses where the fork was not started for it, which would measure another. */
    public QuiverAllocator open() {
        missing().ifPresent(why -> {
            throw new IllegalStateException(why);
        });
        boolean started =
                ManagementFactory.getRuntimeMXBean().getInputArguments().containsAll(jvmFlags())
                        && preload().map(Contender::isLoaded).orElse(true);
        if (!started) {
            throw new IllegalStateException(base + " needs a JVM that was started for it, with "
                    + preload().map(library -> "LD_PRELOAD=" + library).orElse(String.join(" ", jvmFlags())));
        }
        return Quiver.builder().allocator(spec()).build();
    }

    /** The loader only warns about a library that it cannot preload. */
    private static boolean isLoaded(Path library) {
        try {
            return Files.readString(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1)
                    .contains(library.toRealPath().getFileName().toString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
