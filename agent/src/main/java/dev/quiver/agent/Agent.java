package dev.quiver.agent;

import java.lang.instrument.Instrumentation;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The entry point. It loads no Arrow class, because the program may have none, or have it in a child loader. */
public final class Agent {
    private static @Nullable Agent running;

    final Access access;
    final Summary summary;
    final FastPaths fastPaths;

    private Agent(Instrumentation instrumentation) {
        Console.keepStandardError();
        Preflight preflight = PayloadLoader.WITHOUT_ARROW.create("CorePreflight", Preflight.class);
        try {
            preflight.checkSettings();
        } catch (IllegalArgumentException e) {
            throw Console.stop(String.valueOf(e.getMessage()));
        }
        access = new Access(instrumentation);
        access.openJdkSecrets(PayloadLoader.WITHOUT_ARROW.getUnnamedModule());
        summary = new Summary(preflight, instrumentation);
        fastPaths = new FastPaths(preflight);
        instrumentation.addTransformer(new ArrowTransformer(access, preflight, fastPaths));
    }

    /** Runs once for each {@code -javaagent} flag, and {@code JAVA_TOOL_OPTIONS} may well repeat the command's. */
    public static void premain(@Nullable String option, Instrumentation instrumentation) {
        if (running == null) {
            running = new Agent(instrumentation);
        }
        if (option != null && !option.isEmpty()) {
            running.obey(option);
        }
    }

    static Agent running() {
        if (running == null) {
            throw new IllegalStateException("This Arrow class was patched by quiver-agent.jar, which is not running.");
        }
        return running;
    }

    private void obey(String option) {
        String[] nameAndPath = option.split("=", 2);
        if (option.equals("statistics")) {
            summary.printAtExit();
        } else if (nameAndPath[0].equals("statistics")) {
            summary.appendAtExit(Path.of(nameAndPath[1]));
        } else if (option.startsWith("report=")) {
            // Not for users: it is how the command line hears from the JVMs that it compares.
            summary.reportTo(Path.of(nameAndPath[1]));
        } else {
            throw Console.stop("Unknown agent option '" + option + "'. The known ones are statistics and"
                    + " statistics=FILE; choose the allocator with -Darrow.allocation.manager.type=NAME.");
        }
    }
}
