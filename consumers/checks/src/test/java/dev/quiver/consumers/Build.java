package dev.quiver.consumers;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A user's project of one source file, under each build tool. Dependencies are {@code group:artifact:version}. */
enum Build {
    MAVEN {
        @Override
        void run(Path project, List<String> dependencies, String arrow) throws IOException, InterruptedException {
            String managed = arrow.isEmpty()
                    ? ""
                    : xml("org.apache.arrow:arrow-bom:" + arrow, "<type>pom</type><scope>import</scope>");
            String pom = """
                    <project>
                      <modelVersion>4.0.0</modelVersion>
                      <groupId>example</groupId>
                      <artifactId>example</artifactId>
                      <version>1</version>
                      <properties>
                        <maven.compiler.source>17</maven.compiler.source>
                        <maven.compiler.target>17</maven.compiler.target>
                      </properties>
                      <dependencyManagement><dependencies>%s</dependencies></dependencyManagement>
                      <dependencies>%s</dependencies>
                    </project>
                    """.formatted(
                    managed, dependencies.stream().map(each -> xml(each, "")).collect(joining()));
            Files.writeString(project.resolve("pom.xml"), pom);
            Ran.in(
                    project,
                    Map.of("MAVEN_OPTS", QUICK_START),
                    System.getProperty("test.maven"),
                    "-B",
                    "-q",
                    "-Dmaven.repo.local=" + REPOSITORY,
                    "compile",
                    "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath",
                    "-Dmdep.outputFile=libraries");
        }

        private static String xml(String coordinates, String more) {
            return "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version>"
                            .formatted((Object[]) coordinates.split(":", -1))
                    + more + "</dependency>";
        }
    },
    GRADLE {
        @Override
        void run(Path project, List<String> dependencies, String arrow) throws IOException, InterruptedException {
            assumeTrue(
                    Boolean.getBoolean("test.strict")
                            || Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                                    .anyMatch(folder -> Files.isExecutable(Path.of(folder, "gradle"))),
                    "Gradle is absent");
            String script = """
                    plugins { id 'java' }
                    repositories {
                        mavenLocal { content { includeGroup 'dev.quiver' } }
                        mavenCentral()
                    }
                    dependencies {
                    %s
                    %s
                    }
                    sourceSets.main.java.destinationDirectory = file('target/classes')
                    tasks.register('libraries') {
                        dependsOn 'classes'
                        doLast { file('libraries').text = configurations.runtimeClasspath.asPath }
                    }
                    """.formatted(
                            arrow.isEmpty()
                                    ? ""
                                    : "implementation enforcedPlatform('org.apache.arrow:arrow-bom:" + arrow + "')",
                            dependencies.stream()
                                    .map(each -> "implementation '" + each + "'\n")
                                    .collect(joining()));
            Files.writeString(project.resolve("build.gradle"), script);
            Files.writeString(project.resolve("settings.gradle"), "");
            Ran.in(
                    project,
                    Map.of("JAVA_HOME", System.getProperty("java.home")),
                    "gradle",
                    "--quiet",
                    "-Dmaven.repo.local=" + REPOSITORY,
                    // The daemon serves the builds of one run, and then ends by itself.
                    "-Dorg.gradle.daemon.idletimeout=30000",
                    "-Dorg.gradle.jvmargs=" + QUICK_START,
                    "libraries");
        }
    };

    static final Path REPOSITORY = Path.of(System.getProperty("test.repository"));

    private static final String QUICK_START = "-XX:TieredStopAtLevel=1";

    /**
     * Compiles what the project has, and returns its jars.
     *
     * @param arrow the version to which the project pins all of Arrow; empty for none
     */
    List<Path> libraries(Path project, List<String> dependencies, String arrow)
            throws IOException, InterruptedException {
        run(project, dependencies, arrow);
        return Stream.of(Files.readString(project.resolve("libraries")).split(File.pathSeparator, -1))
                .map(Path::of)
                .toList();
    }

    abstract void run(Path project, List<String> dependencies, String arrow) throws IOException, InterruptedException;
}
