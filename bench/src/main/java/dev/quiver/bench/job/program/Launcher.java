package dev.quiver.bench.job.program;

import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.internal.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Puts every JVM that a command starts, however indirectly, under the agent. It changes only the environment. */
public final class Launcher {
    private static final String JVM_OPTIONS = "JAVA_TOOL_OPTIONS";
    private static final String PRELOAD = "LD_PRELOAD";

    private final Path agentJar;
    private final Map<String, String> inherited;

    Launcher(Path agentJar, Map<String, String> inherited) {
        this.agentJar = agentJar;
        this.inherited = inherited;
    }

    public static Launcher create() throws IOException {
        return new Launcher(AgentJar.extract(), System.getenv());
    }

    /** The command under that allocator. Each of its JVMs leaves a {@link JvmReport} in {@code reports}. */
    public ProcessBuilder reporting(List<String> command, Contender allocator, Path reports) throws IOException {
        Path folder = Files.createDirectories(reports).toAbsolutePath();
        ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(command));
        UsersLocale.restoreIn(builder.environment());
        builder.environment().putAll(variables(allocator, "report=" + folder));
        return builder;
    }

    /** The variables to set. What the user has in them stays; of two values for one property, the later counts. */
    public Map<String, String> variables(Contender allocator, String agentOption) {
        allocator.missing().ifPresent(why -> {
            throw new BadInputException(why + ".");
        });
        List<String> flags = new ArrayList<>(allocator.jvmFlags());
        flags.add("-javaagent:" + agentJar + "=" + agentOption);
        flags.add("-D" + Settings.ALLOCATOR_PROPERTY + "=" + allocator.spec());
        String ours = flags.stream().map(Launcher::quote).collect(Collectors.joining(" "));
        Map<String, String> variables = new LinkedHashMap<>();
        variables.put(JVM_OPTIONS, (inherited.getOrDefault(JVM_OPTIONS, "") + " " + ours).strip());
        allocator
                .preload()
                .ifPresent(library ->
                        variables.put(PRELOAD, (library + " " + inherited.getOrDefault(PRELOAD, "")).strip()));
        return variables;
    }

    /** The JVM splits its variable at white space, and knows both kinds of quotes but no escapes. */
    private static String quote(String flag) {
        return flag.matches("[^\\s'\"]*") ? flag : '"' + flag.replace("\"", "\"'\"'\"") + '"';
    }
}
