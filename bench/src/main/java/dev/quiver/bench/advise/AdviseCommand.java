package dev.quiver.bench.advise;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.quiver.bench.attach.Profiler;
import dev.quiver.bench.attach.SharedFolder;
import dev.quiver.bench.attach.Target;
import dev.quiver.bench.attach.WatchTime;
import dev.quiver.bench.cli.OutputOptions;
import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.measure.Launcher;
import dev.quiver.bench.measure.Programs;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Secrets;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.RawMemory;
import dev.quiver.internal.os.Usage;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code quiver advise}. */
@Command(
        name = "advise",
        description = "Say whether Quiver will speed up a program on stock Arrow, and with which flags.",
        customSynopsis = {"quiver advise [OPTIONS] PID", "       quiver advise [OPTIONS] -- COMMAND..."})
public final class AdviseCommand implements Callable<Integer> {
    /** Above glibc's largest threshold, so that its pages are fresh. */
    private static final long PROBE_BYTES = 64 << 20;

    @Parameters(
            paramLabel = "PID | COMMAND",
            arity = "1..*",
            description = "A running JVM of yours, or a program to run once.")
    private List<String> words = List.of();

    @Mixin
    private WatchTime time;

    @Mixin
    private OutputOptions output;

    private final Profile profile = new Profile();

    @Override
    public Integer call() throws IOException, InterruptedException {
        boolean isRunning = words.size() == 1 && words.get(0).strip().matches("\\d{1,18}");
        Secrets secrets = new Secrets(words);
        if (!isRunning && time.isGiven()) {
            throw new BadInputException("--for is for a process id. A command is watched until it ends.");
        }
        Report.Builder report = Report.builder(
                        "advise",
                        "Where the processor time of "
                                + (isRunning ? "process " + words.get(0).strip() : "the program") + " goes")
                .input(isRunning ? "pid" : "program", secrets.command());
        Usage used = isRunning ? watch(new Target(Long.parseLong(words.get(0).strip()))) : run(report);
        if (!profile.hasKernelStacks() && used.cpuNanos() > 0) {
            profile.assumeFaults(Math.min((double) used.kernelNanos(), (double) used.faults() * faultNanos())
                    / (double) used.cpuNanos());
        }
        output.emit(AdviseReport.of(report, profile, isRunning || secrets.any() ? List.of() : words));
        return ExitCode.OK;
    }

    private Usage watch(Target target) throws IOException, InterruptedException {
        Duration watch = time.get();
        Cleanup.expectResults();
        try (SharedFolder folder = new SharedFolder(target)) {
            Profiler profiler = Profiler.start(target, folder, Profile.OPTIONS, "unasked", watch);
            Usage before = Usage.ofStat(ProcFiles.stat(target.pid()));
            time.announce(target.pid());
            Programs.await(watch, () -> Cleanup.interrupted() || !target.isAlive());
            Usage used = Usage.ofStat(ProcFiles.stat(target.pid())).since(before);
            profiler.stop(Profile.OPTIONS, "profile");
            add(folder.here.resolve("profile"));
            return used;
        }
    }

    private Usage run(Report.Builder report) throws IOException, InterruptedException {
        Path folder = Cleanup.folder();
        ProcessBuilder builder = new ProcessBuilder(words).inheritIO().redirectOutput(ProcessBuilder.Redirect.DISCARD);
        Launcher.addFlag(builder, Profiler.flag(Profile.OPTIONS, folder.resolve("%p.collapsed")));
        Usage before = Usage.ofChildren();
        int status = Programs.start(builder).waitFor();
        Usage used = Usage.ofChildren().since(before);
        if (status != 0) {
            throw new BadInputException("The program ended with exit code " + status + ", so there is no advice.");
        }
        if (!Programs.await(Programs.LINGER, () -> !anyJvmRuns(folder))) {
            report.note("A JVM of the program still runs, and is left out. Give advise its process id.");
        }
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*.collapsed")) {
            for (Path file : files) {
                add(file);
            }
        }
        if (profile.samples() == 0) {
            throw new BadInputException("The program started no JVM that ran to its end, so there is no advice.");
        }
        return used;
    }

    /** By its variables, since one that has outlived the command is no descendant of this process. */
    private static boolean anyJvmRuns(Path folder) {
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().command().orElse("").endsWith("/java"))
                .anyMatch(jvm -> {
                    try {
                        return Files.readString(Path.of("/proc/" + jvm.pid() + "/environ"), ISO_8859_1)
                                .contains(folder.getFileName().toString());
                    } catch (IOException e) {
                        return false;
                    }
                });
    }

    private void add(Path file) throws IOException {
        profile.add(Files.readAllLines(file, ISO_8859_1));
    }

    /** What a fault and the later unmapping of its page cost on this machine. */
    private static double faultNanos() {
        Usage before = Usage.ofThread();
        long startNanos = System.nanoTime();
        long address = RawMemory.allocate(PROBE_BYTES);
        RawMemory.fill(address, PROBE_BYTES, (byte) 1);
        RawMemory.free(address);
        return (double) (System.nanoTime() - startNanos)
                / (double) Math.max(1, Usage.ofThread().since(before).faults());
    }
}
