package dev.quiver.bench.cli;

import dev.quiver.Quiver;
import dev.quiver.bench.measure.AgentJar;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.internal.settings.Allocators;
import dev.quiver.spi.PoolProvider;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The user's jars and folders, as {@code --class-path} gives them. */
public record ClassPath(List<String> typed) {
    /** Absolute, and with {@code lib/*} expanded. */
    public List<Path> entries() throws IOException {
        List<Path> entries = new ArrayList<>();
        for (String entry : String.join(File.pathSeparator, typed).split(File.pathSeparator, -1)) {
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
        return entries.stream().distinct().toList();
    }

    /**
     * This JVM then finds providers through the context loader, and forks get the property.
     *
     * @return whether that added an allocator
     */
    public boolean load() throws IOException {
        List<String> before = Quiver.allocators();
        List<URL> urls = new ArrayList<>();
        for (Path entry : entries()) {
            urls.add(entry.toUri().toURL());
            System.setProperty("java.class.path", System.getProperty("java.class.path") + File.pathSeparator + entry);
        }
        Thread.currentThread()
                .setContextClassLoader(
                        new URLClassLoader(urls.toArray(URL[]::new), getClass().getClassLoader()));
        boolean added = !Quiver.allocators().equals(before);
        if (added) {
            refuseTwoBuilds(urls);
            System.setProperty(
                    AgentJar.PROVIDERS,
                    entries().stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator)));
        }
        return added;
    }

    /** Loads it if the user gave one, which must then add an allocator. */
    public void loadAllocators() throws IOException {
        if (!typed.isEmpty() && !load()) {
            throw new BadInputException("--class-path " + String.join(File.pathSeparator, typed)
                    + " adds no allocator. List your provider in META-INF/services/" + PoolProvider.class.getName()
                    + ".");
        }
    }

    /** The first would hide the second, and pass for both. */
    private static void refuseTwoBuilds(List<URL> urls) throws IOException {
        try (URLClassLoader own = new URLClassLoader(urls.toArray(URL[]::new), null)) {
            for (String name : Quiver.allocators()) {
                PoolProvider provider = Allocators.provider(name);
                if (provider != null
                        && Collections.list(own.findResources(
                                                provider.getClass().getName().replace('.', '/') + ".class"))
                                        .size()
                                > 1) {
                    throw new BadInputException(
                            "--class-path holds two builds of " + name
                                    + ". Give one another name and package, or measure each with --format json and use: quiver report A.json B.json");
                }
            }
        }
    }
}
