package dev.quiver.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.fixtures.Processes;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;

/** What a command printed before it ended with status 0. */
record Ran(String out, String err) {
    static final Path ROOT = Path.of(System.getProperty("test.root"));
    static final String JAVA = Processes.tool("java");

    static final String STOCK_FLAGS = String.join(" ", Processes.ARROW_FLAGS);

    private static final Pattern STATISTICS =
            Pattern.compile("Arena statistics of process \\d+: (\\d+) allocations .* live ([^,]+),");

    static Ran in(Path folder, Map<String, String> variables, Object... command)
            throws IOException, InterruptedException {
        ProcessBuilder builder = Processes.command(command).directory(folder.toFile());
        builder.environment().putAll(variables);
        Processes.Ended ended = Processes.run(builder).succeeded();
        return new Ran(ended.out(), ended.err());
    }

    static String arenaFlags(String agentOption) {
        return agentFlags(agentOption, "Arena");
    }

    static String agentFlags(String agentOption, String allocator) {
        return "\"-javaagent:" + ROOT.resolve("agent/target/quiver-agent.jar") + "=" + agentOption
                + "\" -Darrow.allocation.manager.type=" + allocator;
    }

    /** The classes and libraries of a sibling module. */
    static String classPath(String module) {
        Path target = ROOT.resolve("consumers").resolve(module).resolve("target");
        return target.resolve("classes") + File.pathSeparator + target.resolve("jars") + File.separator + "*";
    }

    /** That many JVMs each took at least that many buffers from Arena, and gave all back. */
    static void assertArenaServedWithoutLeak(String err, int jvms, long buffers) {
        assertThat(STATISTICS.matcher(err).results()).as(err).hasSize(jvms).allSatisfy(jvm -> {
            assertThat(Long.parseLong(jvm.group(1))).isGreaterThanOrEqualTo(buffers);
            assertThat(jvm.group(2)).isEqualTo("0 B");
        });
    }
}
