package dev.quiver.bench.measure;

import static java.util.stream.Collectors.joining;

import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Puts every JVM that a command starts, however indirectly, under the agent. It changes only the environment. */
public final class Launcher {
    private static final String JVM_OPTIONS = "JAVA_TOOL_OPTIONS";

    private final Path agentJar;
    private final Map<String, String> inherited;

    public Launcher(Path agentJar, Map<String, String> inherited) {
        this.agentJar = agentJar;
        this.inherited = inherited;
    }

    public static Launcher create() throws IOException {
        return new Launcher(AgentJar.extract(), System.getenv());
    }

    /** Adds one flag to every JVM of a command, and no agent. */
    public static void addFlag(ProcessBuilder command, String flag) {
        UsersLocale.restoreIn(command.environment());
        command.environment().merge(JVM_OPTIONS, quote(flag), (theirs, ours) -> theirs + " " + ours);
    }

    /** The command under that allocator. Each of its JVMs leaves a {@link JvmReport} in {@code reports}. */
    public ProcessBuilder reporting(List<String> command, Contender allocator, Path reports) throws IOException {
        Path folder = Files.createDirectories(reports).toAbsolutePath();
        ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(command));
        UsersLocale.restoreIn(builder.environment());
        // A limit in the command or its environment is meant for the pools, and would stop Arrow's own managers.
        Contender row = allocator.isArrowsOwn()
                ? new Contender(allocator.base(), allocator.settings() + ":limit=none")
                : allocator;
        builder.environment().putAll(variables(row, "report=" + folder, List.of()));
        return builder;
    }

    /** The variables to set. What the user has in them stays; of two values for one property, the later counts. */
    public Map<String, String> variables(Contender allocator, String agentOption, List<String> moreFlags) {
        allocator.missing().ifPresent(why -> {
            throw new BadInputException(why + ".");
        });
        List<String> flags = new ArrayList<>(AgentJar.flags(agentJar, allocator, "=" + agentOption));
        flags.addAll(moreFlags);
        Map<String, String> variables = own(allocator, flags);
        variables.replaceAll((name, value) ->
                joined(name, inherited.getOrDefault(name, ""), value, " ").strip());
        return variables;
    }

    /** As a shell is to be given them. What the user has in the variables is named and not shown, as it may be secret. */
    public String assignments(Contender allocator, List<String> moreFlags) {
        List<String> flags = Stream.concat(AgentJar.flags(agentJar, allocator, "").stream(), moreFlags.stream())
                .toList();
        return own(allocator, flags).entrySet().stream()
                .map(variable -> {
                    String name = variable.getKey();
                    String value = Text.shell(List.of(variable.getValue()));
                    return name + "="
                            + (inherited.containsKey(name) ? joined(name, "\"$" + name + "\"", value, "' '") : value);
                })
                .collect(joining(" "));
    }

    private static Map<String, String> own(Contender allocator, List<String> flags) {
        Map<String, String> variables = new LinkedHashMap<>(allocator.variables());
        variables.put(JVM_OPTIONS, flags.stream().map(Launcher::quote).collect(joining(" ")));
        return variables;
    }

    /** The first library that is preloaded wins, and the last flag. A peer's tuning replaces the user's. */
    private static String joined(String name, String theirs, String ours, String space) {
        return switch (name) {
            case JVM_OPTIONS -> theirs + space + ours;
            case Contender.PRELOAD -> ours + space + theirs;
            default -> ours;
        };
    }

    /** The JVM splits its variable at white space, and knows both kinds of quotes but no escapes. */
    private static String quote(String flag) {
        return flag.matches("[^\\s'\"]*") ? flag : '"' + flag.replace("\"", "\"'\"'\"") + '"';
    }
}
