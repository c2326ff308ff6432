package dev.quiver.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.fixtures.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the README's commands as they stand, and {@code compare} with less effort. The consumers build its Java example. */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class ReadmeIT {
    @TempDir
    Path folder;

    static List<String> commands() throws IOException {
        return Pattern.compile("(?m)(?<=^|`)(\\./quiver|java) [^`#\\n]+")
                .matcher(Files.readString(Cli.ROOT.resolve("README.md")))
                .results()
                .map(MatchResult::group)
                .map(String::strip)
                .toList();
    }

    @ParameterizedTest
    @MethodSource
    void commands(String command) throws Exception {
        writeFiles();
        Process running =
                Processes.java("-jar", folder.resolve("app.jar"), "wait").start();
        try {
            assertThat(running.inputReader(UTF_8).readLine()).isEqualTo("done");
            String line = command.replace("PID", Long.toString(running.pid()))
                    + (command.contains("compare") ? " --quick --allocators Netty,Arena" : "");

            assertThat(Processes.output(Processes.command("sh", "-c", line).directory(folder.toFile())))
                    .contains(command.contains("attach") ? "Arrow's live bytes" : "Arena");
        } finally {
            running.destroyForcibly();
        }
    }

    private void writeFiles() throws IOException {
        for (String name : List.of("quiver", "agent")) {
            Files.createSymbolicLink(folder.resolve(name), Cli.ROOT.resolve(name));
        }
        Files.copy(Cli.ROOT.resolve("src/test/resources/everyday/plain.arrow"), folder.resolve("my.feather"));
        Manifest manifest = new Manifest();
        Attributes attributes = manifest.getMainAttributes();
        attributes.putValue("Manifest-Version", "1.0");
        attributes.putValue("Main-Class", App.class.getName());
        attributes.putValue("Add-Opens", "java.base/java.nio");
        Path target = Cli.ROOT.resolve("bench/target");
        attributes.putValue(
                "Class-Path",
                target.resolve("test-classes").toUri() + " "
                        + target.resolve("quiver.jar").toUri());
        new JarOutputStream(Files.newOutputStream(folder.resolve("app.jar")), manifest).close();
    }

    /** Spends its time on the page faults of large buffers. With an argument, it then waits. */
    public static final class App {
        private App() {}

        public static void main(String[] args) throws IOException {
            System.getProperties().putIfAbsent("arrow.allocation.manager.type", "Unsafe");
            try (BufferAllocator root = new RootAllocator()) {
                for (int round = 0; round < (args.length == 0 ? 60 : 1); round++) {
                    try (ArrowBuf buffer = root.buffer(64 << 20)) {
                        buffer.setOne(0L, buffer.capacity());
                    }
                }
                System.out.println("done");
                if (args.length > 0) {
                    System.in.readAllBytes();
                }
            }
        }
    }
}
