package dev.quiver.agent;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Other releases of Arrow, each with the gRPC and Netty that Maven gives its users. */
final class Releases {
    private Releases() {}

    /** The test programs, and those of Arrow's modules with their dependencies. Anything else is given by its Maven coordinates. */
    static List<Path> classPath(String version, String... modules) throws IOException, InterruptedException {
        Path project = Jvm.TARGET.resolve(Path.of(
                "arrow",
                System.getProperty("test.fork"),
                version + "-" + String.join("-", modules).replace(':', '-')));
        Path list = project.resolve("class-path.txt");
        if (!Files.exists(list)) {
            Path pom = Files.writeString(Files.createDirectories(project).resolve("pom.xml"), pom(version, modules));
            Jvm.of(List.of(
                            System.getProperty("test.maven"),
                            "-B",
                            "-f",
                            pom.toString(),
                            "-Dmaven.repo.local=" + System.getProperty("test.repository"),
                            "-Dmdep.outputFile=" + list,
                            "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath"))
                    .printed("BUILD SUCCESS");
        }
        List<Path> jars = new ArrayList<>(List.of(Jars.PROGRAM));
        Stream.of(Files.readString(list).split(File.pathSeparator))
                .map(Path::of)
                .forEach(jars::add);
        return jars;
    }

    /** Arrow's JDBC driver, and the test programs moved to its packages. */
    static List<Path> jdbcDriver(Path folder) throws IOException, InterruptedException {
        Map<String, String> moves = Map.of("org.apache.arrow", "org.apache.arrow.driver.jdbc.shaded.org.apache.arrow");
        return List.of(
                Jars.fat(folder.resolve("app.jar"), List.of(), moves),
                classPath("18.3.0", "flight-sql-jdbc-driver").get(1));
    }

    private static String pom(String version, String... modules) {
        return Stream.of(modules)
                .map(module -> module.contains(":") ? module + ":" : "org.apache.arrow:" + module + ":" + version + ":")
                .map(coordinates ->
                        "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version><classifier>%s</classifier></dependency>"
                                .formatted((Object[]) coordinates.split(":", -1)))
                .collect(Collectors.joining(
                        "",
                        "<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId>"
                                + "<artifactId>user</artifactId><version>1</version><dependencies>",
                        "</dependencies></project>"));
    }
}
