package dev.quiver.agent;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.StringJoiner;

/** What this JVM did with Arrow: printed for {@code quiver run}, and written to a file for {@code quiver compare}. */
final class Summary {
    private final Preflight preflight;
    private final List<Bridge> pools = new ArrayList<>();
    private final List<Path> reports = new ArrayList<>();

    private boolean print;
    private boolean allocated;
    private boolean bypassed;

    Summary(Preflight preflight) {
        this.preflight = preflight;
    }

    synchronized void printAtExit() {
        watchExit();
        print = true;
    }

    synchronized void reportTo(Path folder) {
        watchExit();
        reports.add(folder.resolve(ProcessHandle.current().pid() + ".properties"));
        writeReports();
    }

    synchronized void started(Bridge pool) {
        pools.add(pool);
    }

    /** Written at once, because the JVM may be killed before its shutdown hooks run. */
    synchronized void allocated(boolean throughAgent) {
        allocated = true;
        bypassed |= !throughAgent;
        writeReports();
    }

    private void watchExit() {
        if (!print && reports.isEmpty()) {
            Runtime.getRuntime().addShutdownHook(new Thread(this::exit, "quiver-summary"));
        }
    }

    private synchronized void exit() {
        writeReports();
        if (!print) {
            return;
        }
        String process = "process " + ProcessHandle.current().pid();
        if (!allocated) {
            Console.say(process + " never allocated through Arrow");
            return;
        }
        if (bypassed) {
            Console.say(process + " allocated through an Arrow manager of its own, which the agent cannot replace");
        }
        for (Bridge pool : pools) {
            Console.say(pool.allocator() + " statistics of " + process + ": " + pool.describeStatistics());
        }
    }

    private void writeReports() {
        for (Path file : reports) {
            StringJoiner allocators = new StringJoiner(",");
            for (Bridge pool : pools) {
                allocators.add(pool.allocator());
            }
            Properties report = new Properties();
            report.setProperty("allocators", allocators.toString());
            report.setProperty("allocated", Boolean.toString(allocated));
            report.setProperty("peakResidentBytes", Long.toString(preflight.peakResidentBytes()));
            try (OutputStream out = Files.newOutputStream(file)) {
                report.store(out, null);
            } catch (IOException e) {
                Console.say("cannot write the report " + file + ": " + e);
            }
        }
    }
}
