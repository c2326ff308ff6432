package dev.quiver.agent;

import java.io.PrintStream;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What the agent tells the user. */
final class Console {
    /** The command line's status for bad usage. */
    private static final int BAD_SETTING_STATUS = 2;

    private static final Set<String> SAID = ConcurrentHashMap.newKeySet();

    private static volatile PrintStream err = System.err;

    private Console() {}

    /** Programs redirect {@code System.err} to loggers, which are closed by the time statistics are printed. */
    static void keepStandardError() {
        err = System.err;
    }

    static void say(String message) {
        err.println("quiver: " + message);
    }

    static void once(String message) {
        if (SAID.add(message)) {
            say(message);
        }
    }

    static void noFastPath(FastPath path, String arrowPackage, String reason) {
        once("the fast path " + path + " cannot be used in " + arrowPackage + ": " + reason
                + ". Arrow's own code runs in its place. Use Arrow 15 to 20.");
    }

    static void cannotPatch(String memoryPackage, String reason) {
        if (SAID.add(memoryPackage)) {
            say("cannot patch the Arrow in " + memoryPackage + ": " + reason
                    + ". It keeps its own allocator, and no Quiver setting applies to it. Use Arrow 15 to 20.");
        }
    }

    /**
     * Ends the JVM. The program could catch an exception and carry on without Arrow, and its shutdown hooks could wait
     * for ever on a class that this thread is initializing.
     */
    static Error stop(String message) {
        say(message);
        System.out.flush();
        Runtime.getRuntime().halt(BAD_SETTING_STATUS);
        return new AssertionError("halt returned");
    }
}
