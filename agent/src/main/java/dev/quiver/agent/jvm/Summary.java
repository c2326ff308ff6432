package dev.quiver.agent.jvm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.quiver.agent.Console;
import dev.quiver.agent.attach.Attach;
import dev.quiver.internal.io.FileKinds;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.text.FactLine;
import dev.quiver.internal.text.Units;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** What this JVM did with Arrow: printed for {@code quiver run}, and written to a file for {@code quiver compare}. */
final class Summary {

    private final Instrumentation instrumentation;
    private final Set<Object> roots = Collections.newSetFromMap(new WeakHashMap<>());
    private final List<String> allocators = new ArrayList<>();

    /** One for each of those. Its text is its statistics. */
    private final List<Object> pools = new ArrayList<>();

    private final Set<Path> logs = new LinkedHashSet<>();
    private final List<Path> reports = new ArrayList<>();

    private String arrowVersion = "";
    private boolean print;
    private boolean allocated;
    private boolean bypassed;

    Summary(Instrumentation instrumentation) {
        this.instrumentation = instrumentation;
    }

    synchronized void printAtExit() {
        watchExit();
        print = true;
    }

    /** For a JVM whose stderr is closed before it ends, as a Spark executor's is. */
    synchronized void appendAtExit(Path log) {
        try {
            if (!FileKinds.isEmptyOrText(log)) {
                throw Console.stop("'" + log + "' is not a text file. Name another file for the statistics.");
            }
            Files.write(log, List.of(), CREATE, APPEND);
        } catch (IOException e) {
            throw Console.stop(
                    "Cannot write statistics to '" + log + "' (" + e + "). Name a file in an existing folder.");
        }
        watchExit();
        logs.add(log);
    }

    synchronized void reportTo(Path folder) {
        watchExit();
        reports.add(folder.resolve(Long.toString(ProcessHandle.current().pid())));
        writeReports();
    }

    private boolean wantsStatistics() {
        return print || !logs.isEmpty();
    }

    synchronized void rootCreated(Object root, boolean bypasses) {
        bypassed |= bypasses;
        if (wantsStatistics()) {
            roots.add(root);
        }
    }

    synchronized void started(String allocator, @Nullable Object pool, @Nullable String version) {
        arrowVersion = version == null ? arrowVersion : version;
        allocators.add(allocator);
        pools.add(wantsStatistics() && pool != null ? pool : "Arrow's own managers keep no pool figures");
    }

    /** Written at once, because the JVM may be killed before its shutdown hooks run. */
    synchronized void allocated() {
        allocated = true;

        writeReports();
    }

    private void watchExit() {
        if (!print && logs.isEmpty() && reports.isEmpty()) {
            Runtime.getRuntime().addShutdownHook(new Thread(this::exit, "quiver-summary"));
        }
    }

    private synchronized void exit() {
        writeReports();
        List<String> statistics = wantsStatistics() ? statistics() : List.of();
        if (print) {
            statistics.forEach(Console::say);
        }
        for (Path log : logs) {
            try {
                Files.write(log, statistics, CREATE, APPEND);
            } catch (IOException e) {
                Console.say("cannot write the statistics to " + log + ": " + e);
            }
        }
    }

    private List<String> statistics() {
        String process = "process " + ProcessHandle.current().pid();
        if (!allocated) {
            return List.of(process + " never allocated through Arrow");
        }
        List<String> lines = new ArrayList<>();
        if (bypassed) {
            lines.add(process + " allocated through an Arrow manager that the agent could not replace");
        }
        for (int index = 0; index < pools.size(); index++) {
            lines.add(allocators.get(index) + " statistics of " + process + ": " + pools.get(index)
                    + "; peak resident size " + Units.formatBytes(ProcFiles.peakResidentBytes()));
        }
        lines.addAll(breakdown(process));
        return lines;
    }

    private List<String> breakdown(String process) {
        List<String> parts = new ArrayList<>();
        try {
            Attach.breakdown(instrumentation, List.copyOf(roots))
                    .forEach((part, bytes) -> parts.add(part + " " + Units.formatBytes(bytes)));
        } catch (IOException | ReflectiveOperationException e) {
            return List.of("the memory of " + process + " cannot be broken down: " + Console.cause(e));
        }
        return parts.isEmpty()
                ? parts
                : List.of("memory of " + process + " at exit, " + parts.remove(0) + ": " + String.join(", ", parts));
    }

    private void writeReports() {
        for (Path file : reports) {
            List<String> lines = new ArrayList<>(List.of(
                    FactLine.of("allocated", Boolean.toString(allocated)),
                    FactLine.of("peakResidentBytes", Long.toString(ProcFiles.peakResidentBytes())),
                    FactLine.of("arrow", arrowVersion),
                    FactLine.of("jdk", System.getProperty("java.runtime.version")),
                    FactLine.of("stat", ProcFiles.stat(ProcessHandle.current().pid()))));
            allocators.forEach(name -> lines.add(FactLine.of("allocator", name)));
            // Not a channel, which would close when the program's thread is interrupted.
            try (OutputStream out = new FileOutputStream(file.toFile())) {
                out.write(String.join("\n", lines).getBytes(UTF_8));
            } catch (IOException e) {
                Console.say("cannot write the report " + file + ": " + e);
            }
        }
    }
}
