package dev.quiver.bench.jmh;

import static java.util.stream.Collectors.joining;

import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Forks;
import dev.quiver.internal.settings.Settings;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.BenchmarkList;
import org.openjdk.jmh.runner.BenchmarkListEntry;

/**
 * The JMH benchmarks on a user's class path. They know nothing of Quiver, so each is listed anew with an {@code
 * allocator} parameter, which JMH then varies and prints, and which {@link ForkSetup} turns into the agent's flags.
 */
public final class OwnBenchmarks {
    private final List<Path> classPath;
    private final List<BenchmarkListEntry> entries = new ArrayList<>();

    public OwnBenchmarks(List<Path> classPath) throws IOException {
        this.classPath = classPath;
        for (Path entry : classPath) {
            try (URLClassLoader loader =
                            new URLClassLoader(new URL[] {entry.toUri().toURL()}, null);
                    InputStream list = loader.getResourceAsStream(BenchmarkList.BENCHMARK_LIST.substring(1))) {
                entries.addAll(list == null ? List.of() : BenchmarkList.readBenchmarkList(list));
            }
        }
    }

    public boolean isEmpty() {
        return entries.isEmpty();
    }

    /** Whether JMH's patterns, of which there may be none, choose any. */
    public boolean match(List<String> patterns) {
        return patterns.isEmpty()
                || patterns.stream()
                        .map(Pattern::compile)
                        .anyMatch(pattern -> entries.stream()
                                .anyMatch(entry ->
                                        pattern.matcher(entry.getUsername()).find()));
    }

    /** The allocator that these JVM flags name last. */
    @SafeVarargs
    static Optional<String> namedBy(org.openjdk.jmh.util.Optional<Collection<String>>... lists) {
        String start = "-D" + Settings.ALLOCATOR_PROPERTY + "=";
        List<String> flags = new ArrayList<>();
        for (org.openjdk.jmh.util.Optional<Collection<String>> list : lists) {
            flags.addAll(list.orElse(List.of()));
        }
        return flags.stream()
                .filter(flag -> flag.startsWith(start))
                .map(flag -> flag.substring(start.length()))
                .reduce((earlier, later) -> later);
    }

    /** Runs JMH in a JVM of its own, since it finds benchmarks on its class path alone. Returns its exit code. Unless the user has chosen the allocators, a benchmark whose {@code @Fork} names one keeps to that. */
    public int run(List<String> allocators, boolean chosen, List<String> args)
            throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory(Cleanup.folder(), "benchmarks-");
        Path list = folder.resolve(BenchmarkList.BENCHMARK_LIST.substring(1));
        Files.createDirectories(list.getParent());
        try (OutputStream out = Files.newOutputStream(list)) {
            BenchmarkList.writeBenchmarkList(
                    out,
                    entries.stream()
                            .map(entry -> under(
                                    namedBy(entry.getJvmArgsPrepend(), entry.getJvmArgs(), entry.getJvmArgsAppend())
                                            .filter(name -> !chosen)
                                            .map(List::of)
                                            .orElse(allocators),
                                    entry))
                            .toList());
        }
        // Of two listings of one benchmark JMH keeps the first. The user's Arrow comes before ours, which fills its
        // gaps.
        String path = Stream.concat(
                        Stream.concat(Stream.of(folder), classPath.stream()).map(Path::toString),
                        Stream.of(System.getProperty("java.class.path")))
                .collect(joining(File.pathSeparator));
        List<String> command =
                new ArrayList<>(List.of(Forks.javaProgram(), "-cp", path, org.openjdk.jmh.Main.class.getName()));
        command.addAll(List.of(
                "-prof",
                ForkSetup.class.getName() + ":" + ForkSetup.UNDER_AGENT,
                "-e",
                "^dev\\.quiver\\.bench\\.(job|study|trace)\\."));
        command.addAll(args);
        ProcessBuilder host = new ProcessBuilder(command).inheritIO();
        Forks.strayVariables().forEach(host.environment()::remove);
        return host.start().waitFor();
    }

    private static BenchmarkListEntry under(List<String> allocators, BenchmarkListEntry entry) {
        Map<String, String[]> params = new TreeMap<>(entry.getParams().orElse(Map.of()));
        params.put(Contender.KNOB.key(), allocators.toArray(String[]::new));
        String method = entry.getUsername().substring(entry.getUserClassQName().length() + 1);
        String target = entry.generatedTarget();
        return new BenchmarkListEntry(
                entry.getUserClassQName(),
                target.substring(0, target.lastIndexOf('.')),
                method,
                entry.getMode(),
                entry.getThreads(),
                entry.getThreadGroups(),
                entry.getThreadGroupLabels(),
                entry.getWarmupIterations(),
                entry.getWarmupTime(),
                entry.getWarmupBatchSize(),
                entry.getMeasurementIterations(),
                entry.getMeasurementTime(),
                entry.getMeasurementBatchSize(),
                entry.getForks(),
                entry.getWarmupForks(),
                entry.getJvm(),
                entry.getJvmArgs(),
                entry.getJvmArgsPrepend(),
                entry.getJvmArgsAppend(),
                org.openjdk.jmh.util.Optional.of(params),
                entry.getTimeUnit(),
                entry.getOperationsPerInvocation(),
                entry.getTimeout());
    }
}
