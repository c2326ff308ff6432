package dev.quiver.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a command printed before it ended with status 0. */
record Ran(String out, String err) {
    static final Path ROOT = Path.of(System.getProperty("test.root"));
    static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

    static final String STOCK_FLAGS = "--add-opens=java.base/java.nio=ALL-UNNAMED -Dio.netty.noUnsafe=false";

    private static final Pattern STATISTICS =
            Pattern.compile("Arena statistics of process \\d+: (\\d+) allocations .* live ([^,]+),");

    static Ran in(Path folder, Map<String, String> variables, Object... command)
            throws IOException, InterruptedException {
        Path out = Files.createTempFile(folder, "out", ".txt");
        Path err = Files.createTempFile(folder, "err", ".txt");
        List<String> words = Stream.of(command).map(Object::toString).toList();
        ProcessBuilder builder = new ProcessBuilder(words).directory(folder.toFile());
        builder.environment().putAll(variables);
        Process process =
                builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
        try {
            assertThat(process.waitFor(4, TimeUnit.MINUTES))
                    .as("ended: %s", words)
                    .isTrue();
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
        Ran ran = new Ran(Files.readString(out), Files.readString(err));
        assertThat(process.exitValue())
                .as("%s%n%s%n%s", words, ran.out, ran.err)
                .isZero();
        return ran;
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
