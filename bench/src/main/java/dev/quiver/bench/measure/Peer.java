package dev.quiver.bench.measure;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.quiver.internal.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A {@code malloc} under Arrow's Unsafe manager, as it comes or with its best documented settings. In those, a key in braces stands for that setting of the row. */
@SuppressWarnings("ImmutableEnumChecker") // List.of and Map.of are immutable.
public enum Peer {
    /** The system's own, which is the row Unsafe: huge pages, no mapping of its own for a large block, and one heap that never shrinks. */
    GLIBC(
            "",
            List.of(),
            Map.of(
                    "GLIBC_TUNABLES",
                    "glibc.malloc.hugetlb=1:glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=8000000000:glibc.malloc.arena_max=1")),
    /** Its tuning guide's settings for speed, huge pages, and no arena that purges blocks above 8 MiB at once. */
    JEMALLOC(
            "libjemalloc2",
            List.of("libjemalloc.so.2"),
            Map.of(
                    "MALLOC_CONF",
                    "background_thread:true,metadata_thp:auto,dirty_decay_ms:{idle},muzzy_decay_ms:0,thp:always,oversize_threshold:0")),
    /** Huge pages, and an arena from which large blocks are reused. Version 2.1 renamed the settings for pages and delays. */
    MIMALLOC(
            "libmimalloc2.0",
            List.of("libmimalloc.so.2", "libmimalloc.so.3"),
            Map.of(
                    "MIMALLOC_LARGE_OS_PAGES",
                    "1",
                    "MIMALLOC_ALLOW_LARGE_OS_PAGES",
                    "1",
                    "MIMALLOC_DECOMMIT_DELAY",
                    "{idle}",
                    "MIMALLOC_SEGMENT_DECOMMIT_DELAY",
                    "{idle}",
                    "MIMALLOC_PURGE_DELAY",
                    "{idle}",
                    "MIMALLOC_ARENA_PURGE_MULT",
                    "1",
                    "MIMALLOC_RESERVE_OS_MEMORY",
                    "{reserve}")),
    /** It reuses large blocks as it comes. */
    TCMALLOC("libtcmalloc-minimal4", List.of("libtcmalloc_minimal.so.4", "libtcmalloc.so.4"), Map.of());

    /** Those that are preloaded. */
    public static final List<Peer> LIBRARIES = List.of(JEMALLOC, MIMALLOC, TCMALLOC);

    static final String TUNED = "Tuned";
    static final String RESERVE = "reserve";

    /** The most that mimalloc 2.0 puts in huge pages. It reuses no large block outside its reserve, so that is usually larger. */
    static final long HUGE_RESERVE_BYTES = 1L << 30;

    private static final long USUAL_RESERVE_BYTES = 8L << 30;

    private final String debianPackage;
    private final List<String> fileNames;
    private final Map<String, String> tuning;

    Peer(String debianPackage, List<String> fileNames, Map<String, String> tuning) {
        this.debianPackage = debianPackage;
        this.fileNames = fileNames;
        this.tuning = tuning;
    }

    static Optional<Peer> named(String row) {
        return Stream.of(values())
                .filter(peer -> peer.rows().anyMatch(row::equalsIgnoreCase))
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

    Stream<String> rows() {
        return Stream.concat(
                this == GLIBC ? Stream.empty() : Stream.of(label()),
                tuning.isEmpty() ? Stream.empty() : Stream.of(label() + TUNED));
    }

    Map<String, String> tuning(Settings settings) {
        String idleMillis = Long.toString(Math.min(settings.idle().toMillis(), Integer.MAX_VALUE));
        String reserve = (settings.bytes(RESERVE, USUAL_RESERVE_BYTES) >> 10) + "KiB";
        Map<String, String> variables = new TreeMap<>(tuning);
        variables.replaceAll(
                (name, value) -> value.replace("{idle}", idleMillis).replace("{reserve}", reserve));
        return variables;
    }

    /** The keys of the settings that its tuning obeys. */
    List<String> keys() {
        return Stream.of("idle", RESERVE)
                .filter(key -> tuning.values().stream().anyMatch(value -> value.contains("{" + key + "}")))
                .toList();
    }

    /** Why it cannot run here. */
    Optional<String> missing() {
        if (this == GLIBC) {
            return isLoaded() ? Optional.empty() : Optional.of("this system's C library is not glibc");
        }
        return library().isPresent()
                ? Optional.empty()
                : Optional.of(label() + " is not installed; Debian's package is " + debianPackage);
    }

    /** Whether this process has it. The loader only warns about a library that it cannot preload. */
    boolean isLoaded() {
        try {
            String name = this == GLIBC
                    ? "libc.so.6"
                    : library().orElseThrow().toRealPath().getFileName().toString();
            return Files.readString(Path.of("/proc/self/maps"), ISO_8859_1).contains(name);
        } catch (IOException e) {
            return false;
        }
    }

    private static Stream<String> folders() {
        String multiarch = System.getProperty("os.arch").replace("amd64", "x86_64") + "-linux-gnu";
        return Stream.concat(
                Stream.of(System.getenv().getOrDefault("LD_LIBRARY_PATH", "").split(":", -1))
                        .filter(folder -> !folder.isEmpty()),
                Stream.of("/usr/local/lib", "/usr/lib/" + multiarch, "/usr/lib64", "/usr/lib"));
    }
}
