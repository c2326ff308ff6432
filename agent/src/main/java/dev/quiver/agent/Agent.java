package dev.quiver.agent;

import java.lang.instrument.Instrumentation;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The entry point. It loads no Arrow class, because the program may have none, or have it in a child loader. */
public final class Agent {
    /** {@code LeakCheck} reads this, and so needs no second agent. */
    static volatile @Nullable Instrumentation given;

    private static @Nullable Consumer<String> options;

    private Agent() {}

    /** Runs once for each {@code -javaagent} flag, and {@code JAVA_TOOL_OPTIONS} may well repeat the command's. */
    @SuppressWarnings("unchecked")
    public static void premain(@Nullable String option, Instrumentation instrumentation)
            throws ReflectiveOperationException {
        if (options == null) {
            given = instrumentation;
            Console.keepStandardError();
            options = (Consumer<String>) PayloadLoader.SHARED
                    .loadClass("dev.quiver.agent.jvm.Running")
                    .getMethod("start", Instrumentation.class)
                    .invoke(null, instrumentation);
        }
        if (option != null && !option.isEmpty()) {
            options.accept(option);
        }
    }

    /** For a core that the program ships: a loader that adds what the program lacks. */
    public static ClassLoader payloadUnder(ClassLoader program) {
        return new PayloadLoader(program, UnaryOperator.identity(), /* programFirst= */ true);
    }
}
