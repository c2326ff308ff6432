package dev.quiver.bench.advise;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.quiver.bench.Cli;
import dev.quiver.bench.measure.Forks;
import dev.quiver.bench.users.Chores;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
@EnabledOnOs(OS.LINUX)
class AdviseIT {
    @TempDir
    Path folder;

    @Test
    void aProgramThatReadsStreamsGetsTheFlagsForThem() throws Exception {
        JsonNode json = advise(chore("stream", 8)).json();

        assertThat(json.at("/results").findValues("share").stream()
                        .mapToDouble(JsonNode::asDouble)
                        .sum())
                .isCloseTo(1, within(1e-9));
        assertThat(json.at("/results").findValuesAsText("cause")).hasSize(Cause.values().length);
        assertThat(json.get("conclusion").toString())
                .contains("-Darrow.allocation.manager.type=Arena", "-Dquiver.fast=streams");
    }

    @Test
    void aRunningProgramThatOnlyComputesIsToldToChangeNothingAndGoesOn() throws Exception {
        Process target = new ProcessBuilder(chore("compute", 10_000)).start();
        try {
            assertThat(target.errorReader(UTF_8).lines().anyMatch("ready"::equals))
                    .isTrue();
            JsonNode json =
                    Cli.jar("advise", target.pid(), "--for=1s", "--format=json").json();

            assertThat(json.at("/input/samples").asLong()).isPositive();
            assertThat(json.at("/input/mostGain").asDouble()).isEqualTo(1);
            assertThat(json.get("conclusion").toString())
                    .contains("Change nothing")
                    .doesNotContain("-D");
            assertThat(target.isAlive()).isTrue();
        } finally {
            target.destroyForcibly();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "true, started no JVM",
        "false, exit code 1",
        "no-such-program, Check the command",
        "99999999, does not exist"
    })
    void whatCannotBeProfiledGetsOneLine(String word, String cause) throws Exception {
        Cli run = advise(List.of(word));

        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.err().lines()).singleElement().asString().contains(cause);
    }

    private List<String> chore(String job, int rounds) {
        return Forks.java(Forks.JVM_FLAGS, Chores.class, List.of(job, folder.toString(), Integer.toString(rounds)));
    }

    private static Cli advise(List<String> command) throws Exception {
        return Cli.jar(Stream.concat(Stream.of("advise", "--format=json", "--"), command.stream())
                .toArray());
    }
}
