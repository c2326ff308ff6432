package dev.quiver.bench.measure;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A replacement for {@code malloc}, measured by preloading it under Arrow's Unsafe manager. */
public enum Peer {
    JEMALLOC("libjemalloc2", "libjemalloc.so.2"),
    MIMALLOC("libmimalloc2.0", "libmimalloc.so.2", "libmimalloc.so.3"),
    TCMALLOC("libtcmalloc-minimal4", "libtcmalloc_minimal.so.4", "libtcmalloc.so.4");

    private final String debianPackage;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> fileNames;

    Peer(String debianPackage, String... fileNames) {
        this.debianPackage = debianPackage;
        this.fileNames = List.of(fileNames);
    }

    static Optional<Peer> named(String name) {
        return Stream.of(values())
                .filter(peer -> peer.name().equalsIgnoreCase(name))
                .findFirst();
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    public String debianPackage() {
        return debianPackage;
    }

    /** The shared library, if it is installed. */
    public Optional<Path> library() {
        return folders()
                .flatMap(folder ->
                        fileNames.stream().map(name -> Path.of(folder, name).toAbsolutePath()))
                .filter(Files::isRegularFile)
                .findFirst();
    }

    private static Stream<String> folders() {
        String multiarch = System.getProperty("os.arch").replace("amd64", "x86_64") + "-linux-gnu";
        return Stream.concat(
                Stream.of(System.getenv().getOrDefault("LD_LIBRARY_PATH", "").split(":", -1))
                        .filter(folder -> !folder.isEmpty()),
                Stream.of("/usr/local/lib", "/usr/lib/" + multiarch, "/usr/lib64", "/usr/lib"));
    }
}
