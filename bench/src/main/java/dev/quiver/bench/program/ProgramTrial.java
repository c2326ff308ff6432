package dev.quiver.bench.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Launcher;
import dev.quiver.bench.measure.Outcome;
import dev.quiver.bench.measure.Programs;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.measure.Sample;
import dev.quiver.bench.measure.TrialException;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Secrets;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.Usage;
import dev.quiver.internal.settings.Settings;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/** Runs the user's program once under the agent, with no input, and keeps only a checksum of its output. */
public final class ProgramTrial implements Rounds.Trial<Contender> {
    public static final Column WALL = Column.lower("wallSeconds", "Wall time", Unit.SECONDS);
    public static final Column USER = Column.of("userSeconds", "User CPU", Unit.SECONDS);
    public static final Column KERNEL = Column.of("kernelSeconds", "Kernel CPU", Unit.SECONDS);
    public static final Column FAULTS = Column.of("faults", "Faults", Unit.COUNT);
    public static final String USED = "usedAllocator";

    /** The fact that says why the run tells nothing about the allocator, if so. */
    public static final String UNUSED = "unused";

    static final String OUTPUT = "output";
    static final String ARROW = "arrow";
    static final String JDK = "jdk";

    private static final String PEAK = Figures.PEAK_RESIDENT.key();

    /** What the launcher and a healthy agent add to stderr, and the frames of a stack trace. */
    private static final Pattern NOT_A_REASON =
            Pattern.compile("Picked up .*|quiver: the Arrow allocator is .*|WARNING: .*|\\s.*|");

    /** A reason has to fit on a row. */
    private static final int REASON_CHARS = 300;

    private final List<String> command;
    private final Launcher launcher = Launcher.create();

    public ProgramTrial(List<String> command) throws IOException {
        this.command = command;
    }

    @Override
    public Sample run(Contender contender) throws TrialException, IOException, InterruptedException {
        if (contender.missing().isPresent()) {
            throw new TrialException(contender.missing().get());
        }
        Path reports = Files.createTempDirectory(Cleanup.folder(), "run-");
        Path errors = Cleanup.folder().resolve("stderr");
        ProcessBuilder builder = launcher.reporting(command, contender, reports).redirectError(errors.toFile());

        Usage before = Usage.ofChildren();
        long startNanos = System.nanoTime();
        Process process = Programs.start(builder);
        process.getOutputStream().close();
        CompletableFuture<Optional<String>> output = checksum(process);
        int exitCode = process.waitFor();
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        Usage waited = Usage.ofChildren().since(before);
        if (exitCode != 0) {
            throw new TrialException("the program ended with exit code " + exitCode + reason(errors));
        }
        Set<Long> left = awaitJvms(reports);
        List<JvmReport> jvms = JvmReport.readAll(reports);
        Usage used = inAll(waited, jvms, left);
        Sample sample = new Sample().add(WALL.key(), seconds).add(Sample.UNWAITED_NANOS, (double)
                (used.cpuNanos() - waited.cpuNanos()));
        output.completeOnTimeout(Optional.empty(), Programs.LINGER.toMillis(), TimeUnit.MILLISECONDS)
                .join()
                .ifPresent(checksum -> sample.fact(OUTPUT, checksum));
        jvms.stream()
                .filter(JvmReport::allocated)
                .forEach(jvm -> sample.fact(ARROW, jvm.arrow().isEmpty() ? "unknown" : jvm.arrow())
                        .fact(JDK, jvm.jdk()));
        if (Usage.available()) {
            sample.add(USER.key(), used.userNanos() / 1e9)
                    .add(KERNEL.key(), used.kernelNanos() / 1e9)
                    .add(FAULTS.key(), (double) used.faults());
            jvms.stream()
                    .mapToLong(JvmReport::peakResidentBytes)
                    .max()
                    .ifPresent(bytes -> sample.add(PEAK, (double) bytes));
        }
        whyUnused(jvms, contender).ifPresent(why -> sample.fact(UNUSED, why));
        return sample;
    }

    public static Row figures(Outcome<Contender> outcome) {
        Row row = new Row().put(WALL.key(), outcome.estimate(WALL.key()));
        Stream.of(USER, KERNEL, FAULTS).forEach(figure -> row.putAll(outcome.plain(figure.key())));
        return row.putAll(outcome.peak(PEAK)).put(USED, outcome.fact(UNUSED).isEmpty());
    }

    /** Read on a thread of its own, since a daemon may keep the output open. */
    private static CompletableFuture<Optional<String>> checksum(Process process) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try (CheckedInputStream in = new CheckedInputStream(process.getInputStream(), new CRC32C())) {
                        return Optional.of(in.transferTo(OutputStream.nullOutputStream()) + " "
                                + in.getChecksum().getValue());
                    } catch (IOException e) {
                        return Optional.empty();
                    }
                },
                task -> new Thread(task, "quiver-output").start());
    }

    /** Returns the processes of the JVMs that outlived the program. */
    private static Set<Long> awaitJvms(Path reports) throws IOException {
        Set<Long> left = JvmReport.readAll(reports).stream()
                .map(JvmReport::pid)
                .filter(pid -> !ProcFiles.stat(pid).isEmpty())
                .collect(Collectors.toSet());
        Programs.await(Programs.LINGER, () -> left.stream().noneMatch(Programs::isRunning));
        return left;
    }

    /** The system counts only what was waited for. A JVM that outlived the program was not, nor one that alone used more than that. */
    private static Usage inAll(Usage waited, List<JvmReport> jvms, Set<Long> left) {
        return jvms.stream()
                .filter(jvm -> left.contains(jvm.pid()) || jvm.usage().cpuNanos() > waited.cpuNanos())
                .map(JvmReport::usage)
                .reduce(waited, Usage::plus);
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
        if (inForce.contains(contender.manager())) {
            return Optional.empty();
        }
        return Optional.of(
                inForce.isEmpty()
                        ? "used an allocation manager of its own, which the agent cannot switch"
                        : "chose " + String.join(", ", inForce) + " itself (remove its -D" + Settings.ALLOCATOR_PROPERTY
                                + ")");
    }

    /** The last line that could say what went wrong. */
    private String reason(Path errors) throws IOException {
        // A reader, unlike Files.lines, replaces bytes that are not UTF-8.
        try (BufferedReader reader = new BufferedReader(new InputStreamReader(Files.newInputStream(errors), UTF_8))) {
            return reader.lines()
                    .filter(NOT_A_REASON.asMatchPredicate().negate())
                    .reduce((earlier, later) -> later)
                    .map(new Secrets(command)::mask)
                    .map(line -> ": " + line.substring(0, Math.min(line.length(), REASON_CHARS)))
                    .orElse("");
        }
    }
}
