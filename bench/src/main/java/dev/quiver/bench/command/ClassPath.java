package dev.quiver.bench.command;

import dev.quiver.Quiver;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The user's jars and folders, as {@code --class-path} gives them. */
record ClassPath(List<String> typed) {
    /** Absolute, and with {@code lib/*} expanded. */
    List<Path> entries() throws IOException {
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
        return entries;
    }

    /**
     * This JVM then finds providers through the context loader, and forks get the property.
     *
     * @return whether that added an allocator
     */
    boolean load() throws IOException {
        List<String> before = Quiver.allocators();
        List<URL> urls = new ArrayList<>();
        for (Path entry : entries()) {
            urls.add(entry.toUri().toURL());
            System.setProperty("java.class.path", System.getProperty("java.class.path") + File.pathSeparator + entry);
        }
        Thread.currentThread()
                .setContextClassLoader(
                        new URLClassLoader(urls.toArray(URL[]::new), getClass().getClassLoader()));
        return !Quiver.allocators().equals(before);
    }
}
