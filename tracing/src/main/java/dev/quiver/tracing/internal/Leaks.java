package dev.quiver.tracing.internal;

import static dev.quiver.internal.diagnostics.Words.size;
import static java.util.Objects.requireNonNull;

import dev.quiver.internal.diagnostics.Findings;
import dev.quiver.internal.diagnostics.Stack;
import dev.quiver.internal.diagnostics.Throttle;
import dev.quiver.internal.diagnostics.Verdict;
import dev.quiver.internal.diagnostics.Words;
import dev.quiver.internal.os.AfterHooks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@code leaks} tracer: reports who holds the memory as its owner closes, at a refusal, and at exit. */
final class Leaks {
    /** A server meets the same trouble on every request. */
    private static final int REPORTS_AT_ONCE = 3;

    /** At a refusal, the reader wants the hog and not the whole list. */
    static final int HOLDERS = 3;

    /** Those that are due at exit. They are checked together, so that none says "no leaks" beside another's leak. */
    private static final Map<Leaks, Supplier<Scope>> RUNNING = new LinkedHashMap<>();

    private static @Nullable Runnable cancelExit;
    private static volatile boolean anyFound;

    /** The buffers that one report is about. */
    interface Scope {
        long openBytes();

        /** Of this moment: given how many stacks to print, the lines below the heading. Empty if nothing is open. */
        IntFunction<String> lines();

        /** The lines for the few that hold most. */
        String holders();
    }

    private final @Nullable Path directory;
    private final Throttle closes = new Throttle(REPORTS_AT_ONCE);
    private final Throttle refusals = new Throttle(REPORTS_AT_ONCE);
    private volatile boolean told;

    /** @param directory null where nobody asked for this tracer, so that it leaves no file and says only what is wrong */
    Leaks(@Nullable Path directory) {
        this.directory = directory;
    }

    /** The whole report, for a caller who asked. */
    static String report(Scope scope) {
        return text(scope, "now").apply(Integer.MAX_VALUE);
    }

    void begin(Supplier<Scope> atExit) {
        synchronized (RUNNING) {
            if (RUNNING.isEmpty()) {
                cancelExit = AfterHooks.register(Leaks::exit);
            }
            RUNNING.put(this, atExit);
        }
        Verdict.BEGUN.tell("");
    }

    void end() {
        synchronized (RUNNING) {
            if (RUNNING.remove(this) == null) {
                return;
            }
            if (RUNNING.isEmpty()) {
                requireNonNull(cancelExit).run();
            }
        }
        Verdict.ENDED.tell("");
    }

    /** @param saves whether all the stacks go to a file too */
    void closing(Scope scope, String when, boolean saves) {
        if (hasLeaked(scope, when)) {
            closes.print(() -> publish(scope, when, saves ? directory : null));
        }
    }

    void refused(String who, long bytes, Supplier<Scope> scope) {
        Throwable asker = new Throwable();
        refusals.print(() -> who + " refused " + size(bytes) + " to "
                + Stack.of(asker).site() + "\n" + scope.get().holders());
    }

    private static void exit() {
        Map<Leaks, Supplier<Scope>> all;
        synchronized (RUNNING) {
            all = new LinkedHashMap<>(RUNNING);
        }
        Findings.search();
        all.forEach((leaks, atExit) -> {
            Scope scope = atExit.get();
            if (leaks.hasLeaked(scope, "at exit")) {
                System.err.print("quiver: " + publish(scope, "at exit", leaks.directory));
            }
            leaks.end();
        });
        if (!anyFound && all.keySet().stream().anyMatch(leaks -> leaks.directory != null)) {
            Output.say("no leaks: every buffer was closed.");
        }
    }

    /** Whether there is anything to report. Only open bytes fail a run, and not an empty child that was left open. */
    private boolean hasLeaked(Scope scope, String when) {
        boolean open = scope.openBytes() > 0;
        if (open && !told && Verdict.isWanted()) {
            told = true;
            Verdict.FAILED.tell("leak: " + text(scope, when).apply(1));
        }
        boolean leaked = open || (directory != null && !scope.lines().apply(1).isEmpty());
        if (leaked) {
            anyFound = true;
        }
        return leaked;
    }

    /** Saves all the stacks, and returns the largest to print. */
    private static String publish(Scope scope, String when, @Nullable Path directory) {
        IntFunction<String> text = text(scope, when);
        String report = "leak: " + text.apply(LeakReport.PRINTED_STACKS);
        if (directory == null) {
            return report;
        }
        String saved;
        try {
            Path file = Files.writeString(Output.createFile(directory, "-leaks.txt"), text.apply(Integer.MAX_VALUE));
            saved = "the leak report is in " + file.toAbsolutePath();
        } catch (IOException e) {
            saved = "the leak report was not saved (" + e + "). Point quiver.trace.dir at another folder.";
        }
        return report + "quiver: " + Words.printable(saved) + "\n";
    }

    private static IntFunction<String> text(Scope scope, String when) {
        long openBytes = scope.openBytes();
        IntFunction<String> lines = scope.lines();
        return maxStacks ->
                (openBytes == 0 ? "no buffer is" : size(openBytes)) + " open " + when + "\n" + lines.apply(maxStacks);
    }
}
