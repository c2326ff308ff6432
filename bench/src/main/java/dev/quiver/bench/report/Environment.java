package dev.quiver.bench.report;

import dev.quiver.internal.os.JvmFlags;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.text.Units;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The machine and the software that a result was measured on. */
public final class Environment {
    private static final Path CPU_INFO = Path.of("/proc/cpuinfo");
    private static final Path CACHES = Path.of("/sys/devices/system/cpu/cpu0/cache");

    private Environment() {}

    /** The version of {@code quiver}, {@code arrow} or {@code netty} in this build. */
    public static String version(String name) {
        try (InputStream in = Environment.class.getResourceAsStream("versions.properties")) {
            Properties versions = new Properties();
            versions.load(in);
            return Objects.requireNonNull(versions.getProperty(name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The memory that a run may use. */
    public static long availableBytes() {
        return Math.min(ProcFiles.availableBytes(), JvmFlags.memoryBytes());
    }

    /** The sizes of one core's data caches by level; empty where the system does not tell. */
    public static Map<Integer, Long> cacheBytes() {
        Map<Integer, Long> sizes = new TreeMap<>();
        for (int index = 0; Files.exists(CACHES.resolve("index" + index + "/size")); index++) {
            Path cache = CACHES.resolve("index" + index);
            if (!read(cache.resolve("type")).equals("Instruction")) {
                sizes.put(
                        Integer.valueOf(read(cache.resolve("level"))),
                        Units.parseBytes("A cache", read(cache.resolve("size"))));
            }
        }
        return sizes;
    }

    static Map<String, Object> describe() {
        Map<String, Object> facts = new LinkedHashMap<>();
        facts.put("cpu", cpu());
        facts.put("cores", Runtime.getRuntime().availableProcessors());
        cacheBytes().forEach((level, bytes) -> facts.put("l" + level + "CacheBytes", bytes));
        facts.put("memoryBytes", JvmFlags.memoryBytes());
        facts.put(
                "os",
                Stream.of("os.name", "os.version", "os.arch")
                        .map(System::getProperty)
                        .collect(Collectors.joining(" ")));
        facts.put("transparentHugePages", ProcFiles.transparentHugePageMode());
        facts.put("jdk", Runtime.version() + " (" + System.getProperty("java.vendor") + ")");
        List.of("arrow", "netty", "quiver").forEach(name -> facts.put(name, version(name)));
        facts.put("date", Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
        return facts;
    }

    private static String cpu() {
        return (Files.exists(CPU_INFO) ? read(CPU_INFO) : "")
                .lines()
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse(System.getProperty("os.arch"));
    }

    private static String read(Path file) {
        try {
            return Files.readString(file, StandardCharsets.ISO_8859_1).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
