package dev.quiver.agent.jvm;

import dev.quiver.SettingsException;
import dev.quiver.agent.Console;
import dev.quiver.agent.patch.Access;
import dev.quiver.agent.patch.Feature;
import dev.quiver.internal.pool.ProcessPools;
import dev.quiver.internal.settings.Allocators;
import dev.quiver.internal.settings.Settings;
import dev.quiver.internal.settings.TraceSettings;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** The agent in this JVM. It takes the options of each {@code -javaagent} flag. */
public final class Running implements Consumer<String> {

    final Instrumentation instrumentation;
    final Summary summary;
    final Outcomes outcomes = new Outcomes();
    final Linker linker = new Linker(this);

    private Running(Instrumentation instrumentation) {
        this.instrumentation = instrumentation;
        summary = new Summary(instrumentation);
    }

    public static Running start(Instrumentation instrumentation) {
        try {
            Settings.fromEnvironment().check();
            System.setProperty(Settings.AGENT_PROPERTY, "true");
            Running running = new Running(instrumentation);
            Module own = Running.class.getModule();
            Access.open(instrumentation, Object.class.getModule(), "jdk.internal.misc", own);
            // These hold the JDK's list of buffer pools.
            Module management = ModuleLayer.boot().findModule("java.management").orElse(null);
            if (management != null) {
                Access.open(instrumentation, management, "sun.management", own);
                Access.open(instrumentation, management, "java.lang.management", own);
            }
            if (namesPool()) {
                // Now, since monitoring libraries read the list once, and often before Arrow starts.
                ProcessPools.publish();
            }
            new ArrowTransformer(running).install();
            return running;
        } catch (SettingsException e) {
            throw Console.stop(String.valueOf(e.getMessage()));
        } catch (IOException | UnmodifiableClassException e) {
            throw Console.stop("The agent cannot patch classes in this JVM (" + e + "). Use JDK 17 to 25.");
        }
    }

    /** As they are now, since a program may set properties before it first uses Arrow. */
    static Settings settings() {
        try {
            return Settings.fromEnvironment();
        } catch (SettingsException e) {
            // The program has set a bad property. The engine reads it next, and stops the program.
            return Settings.DEFAULTS;
        }
    }

    static boolean namesPool() {
        return settings().allocator() != null && !namesManager();
    }

    private static boolean namesManager() {
        String name = settings().allocator();
        return Allocators.NETTY.equalsIgnoreCase(name) || Allocators.UNSAFE.equalsIgnoreCase(name);
    }

    static boolean wants(Feature feature) {
        return switch (feature) {
            case ALLOCATOR, IMPORTS -> true;
            case TRACING -> !settings().trace().modes().isEmpty();
            case GUARD -> settings().isGuard();
            case OPENERS -> settings().trace().modes().contains(TraceSettings.Mode.LEAKS);
            case WATCH -> false;
            case GROWTH -> !namesManager() || settings().trace().modes().contains(TraceSettings.Mode.RECORD);
            case SLOW_LZ4 -> !wants(Feature.LZ4);
            case LZ4, STREAMS, FLIGHT -> settings().fastPaths().contains(feature.toString());
        };
    }

    void open(Class<?> member, Module to) {
        Access.open(instrumentation, member.getModule(), member.getPackageName(), to);
    }

    @Override
    public void accept(String option) {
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
