package dev.quiver.consumers;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Quiver's artifacts in other people's projects, as {@code mvn install} leaves them. */
class BuildsIT {
    private static final String VERSION = System.getProperty("test.version");

    /** What Arrow Java 15 says of the types that came later: half floats, run ends, and binary and string views. */
    private static final String NEWER_TYPE = "FloatingPoint\\(HALF\\)|Unsupported type: 2[234]";

    @TempDir
    Path project;

    @ParameterizedTest
    @CsvSource({"MAVEN, 15.0.2", "MAVEN, 20.0.0", "GRADLE, 15.0.2", "GRADLE, 18.3.0", "GRADLE, 20.0.0"})
    void theAllocatorsChangeNothingThatAProjectHasAndRunTheReadmesExample(Build build, String arrow) throws Exception {
        List<String> own = new ArrayList<>(List.of("org.apache.arrow:flight-core:" + arrow));
        own.add("org.apache.arrow:arrow-vector:" + arrow);
        own.add("org.apache.arrow:arrow-memory-core:" + arrow);
        if (!arrow.equals("20.0.0")) {
            own.add("net.java.dev.jna:jna-platform:5.12.1");
        }
        List<String> before = names(build.libraries(project, own, ""));

        // First, where Maven would let its versions win a tie.
        own.add(0, readmeBlock("xml").replaceAll("(?s).*Id>(dev.*?)<.*Id>(quiver.*?)<.*on>(\\d.*?)<.*", "$1:$2:$3"));
        Files.writeString(sources().resolve("Example.java"), readmeBlock("java"));
        List<Path> after = build.libraries(project, own, "");

        assertThat(names(after)).containsAll(before).contains("quiver-allocators-" + VERSION + ".jar");
        assertThat(names(after))
                .filteredOn(jar -> !before.contains(jar))
                .allMatch(jar -> jar.matches("(quiver-(allocators|pools|core)|jna|jspecify)-[\\d.]+\\.jar"));
        Ran example = run(after, "Example", List.of());
        assertThat(example.out()).containsPattern("liveBytes=[1-9]");
        assertThat(example.err()).doesNotContain("malloc");
    }

    @ParameterizedTest
    @EnumSource
    void theReleasedCoordinatesReadEveryFileOnTheNewestArrowAndTheOldest(Build build) throws Exception {
        List<String> quiver = List.of("dev.quiver:quiver-pools:" + VERSION, "dev.quiver:quiver-tracing:" + VERSION);
        Files.copy(Path.of("src/test/resources/Reader.java"), sources().resolve("Reader.java"));

        List<Path> libraries = new ArrayList<>(build.libraries(project, quiver, ""));
        List<String> newest = read(libraries, "20.0.0");
        assertThat(newest).contains("sum 42").anyMatch(line -> line.matches(".*zstd.feather -?\\d+"));

        libraries.removeIf(jar -> jar.getFileName().toString().matches("(arrow-compression|zstd|lz4).*"));
        assertThat(read(libraries, "20.0.0"))
                .filteredOn(line -> !newest.contains(line))
                .isNotEmpty()
                .allMatch(line -> line.endsWith("ZSTD. Add org.apache.arrow:arrow-compression to the class path."));

        assertThat(read(build.libraries(project, quiver, "19.0.0"), "19.0.0")).isEqualTo(newest);
        List<String> oldest = read(build.libraries(project, quiver, "15.0.2"), "15.0.2");
        assertThat(oldest)
                .hasSameSizeAs(newest)
                .filteredOn(line -> !newest.contains(line))
                .isNotEmpty()
                .allSatisfy(line -> assertThat(line)
                        .contains("has an unsupported type in column")
                        .containsPattern(NEWER_TYPE));
    }

    @ParameterizedTest
    @ValueSource(strings = {"core", "pools", "allocators", "patch", "tracing", "flight", "testkit", "agent", "bench"})
    void eachJarDeclaresTheModuleNameThatItsFileWouldGiveIt(String module) throws IOException {
        try (JarFile jar = new JarFile(installed(module, "").toFile())) {
            assertThat(jar.getManifest().getMainAttributes().getValue("Automatic-Module-Name"))
                    .isEqualTo("quiver." + module);
        }
        assertThat(ModuleFinder.of(installed(module, "")).find("quiver." + module))
                .isPresent();
    }

    @ParameterizedTest
    @CsvSource({
        "core, Quiver",
        "pools, pools/ByteBufferPool",
        "tracing, tracing/Tracing",
        "flight, flight/FastFlight",
        "testkit, testkit/Guarantee",
        "bench, bench/profiler/MemoryProfiler"
    })
    void thePublicApiHasSourcesAndJavadoc(String module, String type) throws IOException {
        try (JarFile sources = new JarFile(installed(module, "-sources").toFile());
                JarFile javadoc = new JarFile(installed(module, "-javadoc").toFile())) {
            assertThat(sources.getEntry("dev/quiver/" + type + ".java")).isNotNull();
            assertThat(javadoc.getEntry("dev/quiver/" + type + ".html")).isNotNull();
            assertThat(javadoc.stream()).noneMatch(entry -> entry.getName().contains("/internal/"));
        }
    }

    @Test
    void whatIsInstalledIsThisBuild() {
        assertThat(installed("pools", ""))
                .hasSameBinaryContentAs(Ran.ROOT.resolve("pools/target/quiver-pools-" + VERSION + ".jar"));
    }

    private List<String> read(List<Path> libraries, String arrow) throws Exception {
        assertThat(names(libraries)).contains("arrow-vector-" + arrow + ".jar");
        try (Stream<Path> samples = Files.walk(Ran.ROOT.resolve("src/test/resources"))) {
            List<Path> files = samples.filter(file -> file.toString().matches(".*\\.(arrows?|feather)"))
                    .toList();
            return run(libraries, "Reader", files).out().lines().toList();
        }
    }

    private Ran run(List<Path> libraries, String main, List<Path> arguments) throws Exception {
        String jars = libraries.stream().map(jar -> File.pathSeparator + jar).collect(joining());
        return Ran.in(
                project,
                Map.of(),
                Ran.JAVA,
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-cp",
                "target/classes" + jars,
                main,
                arguments);
    }

    private Path sources() throws IOException {
        return Files.createDirectories(project.resolve("src/main/java"));
    }

    private static Path installed(String module, String classifier) {
        String name = "quiver-" + module;
        return Build.REPOSITORY.resolve(
                Path.of("dev/quiver", name, VERSION, name + "-" + VERSION + classifier + ".jar"));
    }

    private static List<String> names(List<Path> jars) {
        return jars.stream().map(jar -> jar.getFileName().toString()).toList();
    }

    private static String readmeBlock(String language) throws IOException {
        Matcher block = Pattern.compile("```" + language + "\\R(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Ran.ROOT.resolve("README.md")));
        assertThat(block.find()).as("a %s block in the README", language).isTrue();
        return block.group(1);
    }
}
