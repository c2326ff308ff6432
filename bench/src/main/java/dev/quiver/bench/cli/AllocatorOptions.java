package dev.quiver.bench.cli;

import dev.quiver.Quiver;
import dev.quiver.bench.runner.Contender;
import dev.quiver.internal.TraceSettings;
import dev.quiver.spi.PoolProvider;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options that say which allocators take part. */
public final class AllocatorOptions {
    /** The comma of {@code Arena:trace=leaks,profile} starts no new allocator. */
    private static final Pattern SEPARATOR = Pattern.compile(Stream.of(TraceSettings.Mode.values())
            .map(Enum::name)
            .collect(Collectors.joining("|", "(?i),(?!\\s*(?:", ")\\s*(?:[,:]|$))")));

    @Option(
            names = {"--allocators", "--allocator"},
            paramLabel = "A,B",
            description = "Allocators, each perhaps with settings: Netty,Arena:pages=small.")
    private List<String> lists = new ArrayList<>();

    @Option(
            names = {"--class-path", "--classpath", "-cp"},
            paramLabel = "PATH",
            description = "Jars and folders with your own allocators.")
    private List<String> classPaths = new ArrayList<>();

    private boolean loaded;

    /** Those that the user named, or else every one that can run here. */
    public List<Contender> chosenOrAll() throws IOException {
        return chosenOrAll(List.of());
    }

    /** As {@link #chosenOrAll()}, with further names that the command itself understands. */
    public List<Contender> chosenOrAll(List<String> extras) throws IOException {
        loadClassPath();
        return chosen(Stream.concat(Contender.names().stream(), extras.stream()).toList(), extras);
    }

    /** Those that the user named, or else the given ones. */
    public List<Contender> chosen(List<String> defaults) throws IOException {
        return chosen(defaults, List.of());
    }

    /** As {@link #chosen(List)}, with further names that the command itself understands. */
    public List<Contender> chosen(List<String> defaults, List<String> extras) throws IOException {
        loadClassPath();
        List<String> names = lists.isEmpty()
                ? defaults
                : lists.stream()
                        .flatMap(SEPARATOR::splitAsStream)
                        .map(String::strip)
                        .filter(name -> !name.isEmpty())
                        .toList();
        if (names.isEmpty()) {
            throw new BadInputException("--allocators names no allocator. Write it like Netty,Arena.");
        }
        return names.stream()
                .map(name -> Contender.checked(name, extras))
                .distinct()
                .toList();
    }

    /** The entries of {@code --class-path}, absolute and with {@code lib/*} expanded. */
    private List<Path> classPath() throws IOException {
        List<Path> entries = new ArrayList<>();
        for (String entry : String.join(File.pathSeparator, classPaths).split(File.pathSeparator, -1)) {
            if (entry.endsWith("*")) {
                try (Stream<Path> files = Files.list(
                        Path.of(entry.substring(0, entry.length() - 1)).toRealPath())) {
                    files.filter(file -> file.toString().endsWith(".jar"))
                            .sorted()
                            .forEach(entries::add);
                }
            } else if (!entry.isEmpty()) {
                entries.add(Path.of(entry).toRealPath());
            }
        }
        return entries;
    }

    /** This JVM finds providers through the context loader, and JMH gives its forks the property. */
    public void loadClassPath() throws IOException {
        if (loaded || classPaths.isEmpty()) {
            return;
        }
        loaded = true;
        List<String> before = Quiver.allocators();
        List<URL> urls = new ArrayList<>();
        for (Path entry : classPath()) {
            urls.add(entry.toUri().toURL());
            System.setProperty("java.class.path", System.getProperty("java.class.path") + File.pathSeparator + entry);
        }
        Thread.currentThread()
                .setContextClassLoader(
                        new URLClassLoader(urls.toArray(URL[]::new), getClass().getClassLoader()));
        if (Quiver.allocators().equals(before)) {
            throw new BadInputException("--class-path " + String.join(File.pathSeparator, classPaths)
                    + " adds no allocator. List your provider in META-INF/services/" + PoolProvider.class.getName()
                    + ".");
        }
    }
}
