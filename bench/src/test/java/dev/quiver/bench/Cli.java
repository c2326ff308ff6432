package dev.quiver.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.quiver.fixtures.Processes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Runs the command line as a user would, and keeps what it printed. */
public record Cli(int exitCode, String out, String err) {
    /** The checkout. */
    public static final Path ROOT = Path.of(System.getProperty("test.root"));

    /** Saved by version 0.1.0. It must stay as it is, and stay readable. */
    public static final Path SAVED_SWEEP =
            ROOT.resolve("bench/src/test/resources/dev/quiver/bench/report/sweep-v1.json");

    /** In this JVM. */
    public static Cli run(Object... args) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        PrintStream realOut = System.out;
        PrintStream realErr = System.err;
        System.setOut(new PrintStream(out, true, UTF_8));
        System.setErr(new PrintStream(err, true, UTF_8));
        try {
            int code = Main.run(Stream.of(args).map(Object::toString).toArray(String[]::new));
            return new Cli(code, out.toString(UTF_8), err.toString(UTF_8));
        } finally {
            System.setOut(realOut);
            System.setErr(realErr);
        }
    }

    /** From the packaged jar, so only in an integration test. */
    public static Cli jar(Object... args) throws IOException, InterruptedException {
        return of(jarProcess(args));
    }

    /** The command of {@link #jar}, for a test to change its folder or variables. */
    public static ProcessBuilder jarProcess(Object... args) {
        return Processes.java("-jar", ROOT.resolve("bench/target/quiver.jar"), args);
    }

    /** Runs any process to its end. */
    public static Cli of(ProcessBuilder builder) throws IOException, InterruptedException {
        Processes.Ended ended = Processes.run(builder);
        return new Cli(ended.status(), ended.out(), ended.err());
    }

    public JsonNode json() throws IOException {
        return new ObjectMapper().readTree(out);
    }
}
