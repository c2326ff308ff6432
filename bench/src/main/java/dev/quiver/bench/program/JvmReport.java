package dev.quiver.bench.program;

import dev.quiver.bench.measure.Facts;
import dev.quiver.bench.measure.Sample;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What one JVM under the agent said of itself: at its start, at its first Arrow buffer, and at its exit.
 *
 * @param allocators the allocator in force in each copy of Arrow that asked the agent for one
 * @param allocated whether it made any Arrow buffer, by whichever manager
 * @param peakResidentBytes 0 where the system does not tell
 * @param arrow its version; empty where the jar does not say
 */
public record JvmReport(
        long pid,
        List<String> allocators,
        boolean allocated,
        long peakResidentBytes,
        Usage usage,
        String arrow,
        String jdk) {
    /** One report for each JVM that a command from {@link Launcher#reporting} started. */
    public static List<JvmReport> readAll(Path reports) throws IOException {
        List<JvmReport> found = new ArrayList<>();
        try (Stream<Path> files = Files.list(reports)) {
            for (Path file : files.sorted().toList()) {
                found.add(read(file));
            }
        }
        return found;
    }

    /** A JVM that is killed while it writes leaves an empty file, hence the defaults. */
    private static JvmReport read(Path file) throws IOException {
        Sample report = Facts.read(file);
        long pid = Long.parseLong(file.getFileName().toString());
        String stat = ProcFiles.stat(pid);
        return new JvmReport(
                pid,
                report.facts("allocator").toList(),
                report.facts("allocated").anyMatch(Boolean::parseBoolean),
                Long.parseLong(report.fact("peakResidentBytes").orElse("0")),
                Usage.ofStat(stat.isEmpty() ? report.fact("stat").orElse("") : stat),
                report.fact("arrow").orElse(""),
                report.fact("jdk").orElse(""));
    }
}
