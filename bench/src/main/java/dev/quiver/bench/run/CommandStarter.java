package dev.quiver.bench.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.quiver.bench.measure.UsersLocale;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.internal.os.Libc;
import dev.quiver.internal.os.SystemCallException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

/**
 * Lets a command take this process's place. Only so are all of its signals, open files and exit status its own: a parent
 * JVM could pass on few signals, and would double each Ctrl-C.
 */
final class CommandStarter {
    private static final Charset NATIVE = Charset.forName(System.getProperty("native.encoding"));

    /** What the JVM puts for a byte that the locale cannot decode. */
    private static final String UNDECODED = "\uFFFD";

    private CommandStarter() {}

    /** Returns, with the command's exit code, only on a system where the command has to run as a child. */
    static int to(List<String> command, Map<String, String> variables, OpenFiles files) throws IOException {
        if (Libc.whyUnavailable() != null) {
            return runAsChild(command, variables, status -> status);
        }
        Map<String, String> changed = new HashMap<>(variables);
        UsersLocale.restoreIn(changed);
        List<String> unset = UsersLocale.replaced().equals(Optional.of("")) ? List.of(UsersLocale.VARIABLE) : List.of();
        List<byte[]> assignments = changed.entrySet().stream()
                .map(variable -> (variable.getKey() + "=" + variable.getValue()).getBytes(NATIVE))
                .toList();
        try {
            Exec.replaceProcess(asTyped(command), assignments, unset, files.ofTheJvm());
        } catch (SystemCallException e) {
            throw cannotRun(command, e);
        }
        throw new AssertionError("exec returned without an error");
    }

    /** The command is the end of this JVM's command line, where bytes that Java has lost are still whole. */
    private static List<byte[]> asTyped(List<String> command) throws IOException {
        if (command.stream().noneMatch(word -> word.contains(UNDECODED))) {
            return command.stream().map(word -> word.getBytes(NATIVE)).toList();
        }
        String[] words =
                Files.readString(Path.of("/proc/self/cmdline"), ISO_8859_1).split("\0", -1);
        return Stream.of(words)
                .skip(words.length - 1L - command.size())
                .limit(command.size())
                .map(word -> word.getBytes(ISO_8859_1))
                .toList();
    }

    /** Returns what {@code verdict} makes of the command's status. A signal to this process ends the command first. */
    static int runAsChild(List<String> command, Map<String, String> variables, IntUnaryOperator verdict) {
        ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
        builder.environment().putAll(variables);
        UsersLocale.restoreIn(builder.environment());
        try {
            Process child = builder.start();
            CompletableFuture<Integer> status =
                    child.onExit().thenApply(ended -> verdict.applyAsInt(ended.exitValue()));
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                child.destroy();
                Runtime.getRuntime().halt(status.join());
            }));
            return status.join();
        } catch (IOException e) {
            throw cannotRun(command, e.getCause() == null ? e : e.getCause());
        }
    }

    private static BadInputException cannotRun(List<String> command, Throwable cause) {
        return new BadInputException("Cannot run '" + command.get(0) + "' (" + cause.getMessage()
                + "). Give a program on the PATH or by its path, with each argument as a word of its own.");
    }
}
