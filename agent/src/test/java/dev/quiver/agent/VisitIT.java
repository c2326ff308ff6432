package dev.quiver.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.tools.attach.VirtualMachine;
import dev.quiver.fixtures.Processes;
import java.io.ObjectInputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The agent's end of {@code attach} in other releases and packagings of Arrow. */
@Tag("slow")
@Timeout(120)
@EnabledOnOs(OS.LINUX)
class VisitIT {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"15.0.2", "19.0.0"})
    void worksInOlderReleases(String version) throws Exception {
        visit(Releases.classPath(version, "flight-core", "arrow-compression"));
    }

    @Test
    void worksInArrowsOwnJdbcDriver() throws Exception {
        visit(Releases.jdbcDriver(folder));
    }

    private void visit(List<Path> jars) throws Exception {
        Process target = Processes.java(Processes.ARROW_FLAGS, "-cp", Jvm.join(jars), "program.Bugs", "server")
                .redirectError(folder.resolve("err").toFile())
                .start();
        try (FileChannel alive = FileChannel.open(folder.resolve("alive"), CREATE, WRITE)) {
            alive.lock();
            String line = target.inputReader(UTF_8).readLine();
            Files.writeString(folder.resolve("millis"), "500");
            VirtualMachine jvm = VirtualMachine.attach(Long.toString(target.pid()));
            jvm.loadAgent(Jvm.AGENT_JAR.toString(), Jvm.AGENT_JAR + "\n" + folder);
            jvm.detach();
            while (!Files.exists(folder.resolve("result"))) {
                Thread.sleep(20);
            }
            try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(folder.resolve("result")))) {
                Map<?, ?> result = (Map<?, ?>) in.readObject();
                assertThat(result.toString())
                        .contains(line, "name=call-*", "wrapForeignAllocation", "managers=[Netty]");
                Map<?, ?> memory = (Map<?, ?>) result.get("memory");
                assertThat((Long) memory.get("Arrow's live bytes")).isGreaterThan(32L << 20);
                assertThat((Long) memory.get("imported memory")).isBetween(4096L, 8L << 20);
            }
        } finally {
            target.destroyForcibly();
        }
    }
}
