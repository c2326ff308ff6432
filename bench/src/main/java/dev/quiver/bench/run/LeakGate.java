package dev.quiver.bench.run;

import dev.quiver.bench.measure.Facts;
import dev.quiver.bench.measure.Programs;
import dev.quiver.bench.measure.Progress;
import dev.quiver.bench.measure.Sample;
import dev.quiver.internal.diagnostics.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Reads the {@link Verdict}s that a command's JVMs leave in a folder, and says what they found. */
final class LeakGate {
    private final Path folder;

    LeakGate(Path folder) {
        this.folder = folder;
    }

    /** The flag that each JVM is to get. */
    String flag() {
        return "-D" + Verdict.PROPERTY + "=" + folder;
    }

    /** Whether any JVM failed its check. */
    boolean hasFailed() throws IOException {
        List<Path> files = files();
        if (files.isEmpty()) {
            Progress.say("quiver: no JVM of the command made an Arrow allocator, so nothing was checked for leaks.");
        }
        Programs.await(Programs.LINGER, () -> files.stream().noneMatch(LeakGate::isRunning));
        boolean failed = false;
        for (Path file : files) {
            failed |= hasFailed(file);
        }
        return failed;
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        }
    }

    private static boolean isRunning(Path file) {
        return Programs.isRunning(Long.parseLong(file.getFileName().toString()));
    }

    private static boolean hasFailed(Path file) throws IOException {
        String name = "quiver: process " + file.getFileName();
        Sample told = Facts.read(file);
        if (told.facts(Verdict.BEGUN.name()).count()
                > told.facts(Verdict.ENDED.name()).count()) {
            Progress.say(name
                    + (isRunning(file) ? " is still running" : " was killed or halted")
                    + ", so what it had open at its end was not checked.");
        }
        List<String> failures = told.facts(Verdict.FAILED.name()).toList();
        for (String report : failures) {
            List.of((name + " fails --fail-on-leak. " + report).split("\t", -1)).forEach(Progress::say);
        }
        return !failures.isEmpty();
    }
}
