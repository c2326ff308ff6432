package dev.quiver.bench.job.flight;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.quiver.bench.job.batch.JobSetup;
import dev.quiver.bench.measure.Facts;
import dev.quiver.bench.measure.Forks;
import java.io.Closeable;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.flight.Location;

/** Runs a {@link Server} in a JVM like this one. What that reports is passed on as this fork's own. */
final class ServerProcess implements Closeable {
    private final Process process;
    private final Location location;

    ServerProcess(JobSetup stage) throws IOException {
        List<String> flags = ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(flag -> !flag.startsWith("-XX:ArchiveClassesAtExit"))
                .toList();
        List<String> args = List.of(stage.file().toString(), stage.contender().name());
        process = new ProcessBuilder(Forks.java(flags, Server.class, args))
                .redirectErrorStream(true)
                .start();
        location = Location.forGrpcInsecure(Server.HOST, awaitPort());
    }

    Location location() {
        return location;
    }

    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
        process.inputReader(UTF_8).lines().forEach(System.out::println);
    }

    private int awaitPort() throws IOException {
        for (String line; (line = process.inputReader(UTF_8).readLine()) != null; ) {
            Optional<String> port = Facts.collect(line).fact(Server.PORT);
            if (port.isPresent()) {
                return Integer.parseInt(port.get());
            }
            System.out.println(line);
        }
        throw new IOException("The Flight server did not start.");
    }
}
