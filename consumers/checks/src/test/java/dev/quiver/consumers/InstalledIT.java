package dev.quiver.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Quiver as its users get it, away from the checkout. */
class InstalledIT {
    private static final Path REPOSITORY = Path.of(System.getProperty("test.repository"));
    private static final String VERSION = System.getProperty("test.version");

    private static final String POM = """
            <project>
              <modelVersion>4.0.0</modelVersion>
              <groupId>example</groupId>
              <artifactId>example</artifactId>
              <version>1</version>
              <properties>
                <maven.compiler.source>17</maven.compiler.source>
                <maven.compiler.target>17</maven.compiler.target>
              </properties>
              <dependencies>%s</dependencies>
            </project>
            """;

    @TempDir
    Path folder;

    @Test
    void aSeparateMavenProjectRunsTheReadmesExample() throws Exception {
        String jar = "quiver-pools-" + VERSION + ".jar";
        assertThat(REPOSITORY.resolve("dev/quiver/quiver-pools/" + VERSION).resolve(jar))
                .as("this build, as mvn install leaves it")
                .hasSameBinaryContentAs(Ran.ROOT.resolve("pools/target").resolve(jar));
        Files.writeString(folder.resolve("pom.xml"), POM.formatted(readmeBlock("xml")));
        Path sources = Files.createDirectories(folder.resolve("src/main/java"));
        Files.writeString(sources.resolve("Example.java"), readmeBlock("java"));
        Ran.in(
                folder,
                Map.of(),
                System.getProperty("test.maven"),
                "-B",
                "-q",
                "-Dmaven.repo.local=" + REPOSITORY,
                "compile",
                "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath",
                "-Dmdep.outputFile=libraries");
        String classPath = "target/classes" + File.pathSeparator + Files.readString(folder.resolve("libraries"));

        Ran example = Ran.in(
                folder, Map.of(), Ran.JAVA, "--add-opens=java.base/java.nio=ALL-UNNAMED", "-cp", classPath, "Example");

        assertThat(example.out()).containsPattern("liveBytes=[1-9]");
    }

    @Test
    void theJarAloneComparesAndRuns() throws Exception {
        Path away = Files.createDirectory(folder.resolve("another folder"));
        Path jar = Files.copy(Ran.ROOT.resolve("bench/target/quiver.jar"), away.resolve("quiver.jar"));
        Map<String, String> home = Map.of("XDG_CACHE_HOME", away.toString());

        Ran compare = Ran.in(
                folder, home, Ran.JAVA, "-jar", jar, "compare", "--quick", "--allocators=Netty,Arena", "--format=json");
        assertThat(Pattern.compile("\"gbps\"\\s*:\\s*\\d")
                        .matcher(compare.out())
                        .results())
                .hasSize(2);

        String main = "dev.quiver.consumers.flight.NativeRoundTrip";
        Ran run = Ran.in(
                folder,
                home,
                Ran.JAVA,
                "-jar",
                jar,
                "run",
                "--",
                Ran.JAVA,
                "-cp",
                Ran.classPath("flight"),
                main,
                2,
                1000);
        assertThat(run.out()).startsWith("C data: 2000 rows");
        Ran.assertArenaServedWithoutLeak(run.err(), 1, 2);
    }

    private static String readmeBlock(String language) throws Exception {
        Matcher block = Pattern.compile("```" + language + "\\R(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Ran.ROOT.resolve("README.md")));
        assertThat(block.find()).as("a %s block in the README", language).isTrue();
        return block.group(1);
    }
}
