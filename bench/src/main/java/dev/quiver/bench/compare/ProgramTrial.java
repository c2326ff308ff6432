package dev.quiver.bench.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.quiver.bench.cli.BadInputException;
import dev.quiver.bench.launch.JvmReport;
import dev.quiver.bench.launch.Launcher;
import dev.quiver.bench.runner.Cleanup;
import dev.quiver.bench.runner.Contender;
import dev.quiver.bench.runner.Rounds;
import dev.quiver.bench.runner.Sample;
import dev.quiver.bench.runner.TrialException;
import dev.quiver.internal.Settings;
import dev.quiver.internal.os.Usage;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Runs the user's program once under the agent, with no input and with its output put aside. */
final class ProgramTrial implements Rounds.Trial<Contender> {
    static final String WALL = "wallSeconds";
    static final String USER = "userSeconds";
    static final String KERNEL = "kernelSeconds";
    static final String FAULTS = "faults";
    static final String PEAK_RESIDENT = "peakResidentBytes";

    /** The fact that says why the run tells nothing about the allocator, if so. */
    static final String UNUSED = "unused";

    /** What the launcher and a healthy agent add to stderr, and the frames of a stack trace. */
    private static final Pattern NOT_A_REASON =
            Pattern.compile("Picked up .*|quiver: the Arrow allocator is .*|WARNING: .*|\\s.*|");

    /** A reason has to fit on a row. */
    private static final int REASON_CHARS = 300;

    private final List<String> command;
    private final Launcher launcher = Launcher.create();

    ProgramTrial(List<String> command) throws IOException {
        this.command = command;
    }

    @Override
    public Sample run(Contender contender) throws TrialException, IOException, InterruptedException {
        if (contender.missing().isPresent()) {
            throw new TrialException(contender.missing().get());
        }
        Path reports = Files.createTempDirectory(Cleanup.folder(), "run-");
        Path errors = Cleanup.folder().resolve("stderr");
        ProcessBuilder builder = launcher.reporting(command, contender, reports)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(errors.toFile());
        Usage before = Usage.ofChildren();
        long startNanos = System.nanoTime();
        int exitCode = start(builder).waitFor();
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        Usage used = Usage.ofChildren().since(before);
        if (exitCode != 0) {
            throw new TrialException("the program ended with exit code " + exitCode + reason(errors));
        }
        List<JvmReport> jvms = JvmReport.readAll(reports);
        Sample sample = new Sample().add(WALL, seconds);
        if (Usage.available()) {
            sample.add(USER, used.userNanos() / 1e9)
                    .add(KERNEL, used.kernelNanos() / 1e9)
                    .add(FAULTS, (double) used.faults());
            jvms.stream()
                    .mapToLong(JvmReport::peakResidentBytes)
                    .max()
                    .ifPresent(bytes -> sample.add(PEAK_RESIDENT, (double) bytes));
        }
        whyUnused(jvms, contender).ifPresent(why -> sample.fact(UNUSED, why));
        return sample;
    }

    private Process start(ProcessBuilder builder) throws IOException {
        Process process;
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new BadInputException(e.getMessage() + ". Check the command after --.");
        }
        process.getOutputStream().close();
        return process;
    }

    private static Optional<String> whyUnused(List<JvmReport> jvms, Contender contender) {
        if (jvms.stream().noneMatch(JvmReport::allocated)) {
            return Optional.of("never allocated through Arrow" + (jvms.isEmpty() ? " (it started no JVM)" : ""));
        }
        List<String> inForce = jvms.stream()
                .filter(JvmReport::allocated)
                .flatMap(jvm -> jvm.allocators().stream())
                .distinct()
                .toList();
        if (inForce.contains(Contender.of(contender.spec()).base())) {
            return Optional.empty();
        }
        return Optional.of(
                inForce.isEmpty()
                        ? "used an allocation manager of its own, which the agent cannot switch"
                        : "chose " + String.join(", ", inForce) + " itself (remove its -D" + Settings.ALLOCATOR_PROPERTY
                                + ")");
    }

    /** The last line that could say what went wrong. */
    private static String reason(Path errors) throws IOException {
        // A reader, unlike Files.lines, replaces bytes that are not UTF-8.
        try (BufferedReader reader = new BufferedReader(new InputStreamReader(Files.newInputStream(errors), UTF_8))) {
            return reader.lines()
                    .filter(NOT_A_REASON.asMatchPredicate().negate())
                    .reduce((earlier, later) -> later)
                    .map(line -> ": " + line.substring(0, Math.min(line.length(), REASON_CHARS)))
                    .orElse("");
        }
    }
}
