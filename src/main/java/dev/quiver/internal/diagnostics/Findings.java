package dev.quiver.internal.diagnostics;

import dev.quiver.internal.os.AfterHooks;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Where misuse of a buffer is reported: on stderr, and to the tests that are running. */
public final class Findings {
    /** Enough to show that there are several bugs. */
    private static final int PRINTED_AT_ONCE = 10;

    private static final Throttle THROTTLE = new Throttle(PRINTED_AT_ONCE);
    private static final List<Consumer<Finding>> LISTENERS = new CopyOnWriteArrayList<>();
    private static final List<Runnable> SEARCHES = new CopyOnWriteArrayList<>();

    private static volatile boolean found;

    /** Something that a thread did to a buffer. */
    public record Act(Throwable origin, Thread thread) {
        public static Act now() {
            return new Act(new Throwable(), Thread.currentThread());
        }

        public Stack stack() {
            return Stack.of(origin);
        }

        /** Indented lines under a heading such as "allocated". */
        public String print(String what) {
            return "  " + what + " on thread " + Words.quoted(thread.getName()) + "\n" + stack().print();
        }
    }

    /**
     * One misuse.
     *
     * @param text a line, and then the stacks
     * @param nearest the act that is closest to the bug
     */
    public record Finding(String text, Act nearest) {}

    static {
        AfterHooks.register(Findings::search);
    }

    private Findings() {}

    public static void report(Finding finding) {
        LISTENERS.forEach(listener -> listener.accept(finding));
        if (!found) {
            found = true;
            Verdict.FAILED.tell("Guard: " + finding.text());
        }
        THROTTLE.print(() -> "Guard: " + finding.text());
    }

    /** Until the returned action is run. */
    public static Runnable listen(Consumer<Finding> listener) {
        LISTENERS.add(listener);
        return () -> LISTENERS.remove(listener);
    }

    /** Adds a pool's look through its memory to {@link #search}, until the returned action is run. */
    public static Runnable addSearch(Runnable search) {
        SEARCHES.add(search);
        return () -> SEARCHES.remove(search);
    }

    /** Has every pool report now what it would have found later. */
    public static void search() {
        SEARCHES.forEach(Runnable::run);
    }
}
