package dev.quiver.bench.command;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.quiver.bench.Cli;
import dev.quiver.bench.Main;
import dev.quiver.bench.measure.Forks;
import dev.quiver.bench.report.Text;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReportCommandTest {
    private static final Path SAMPLE = Cli.SAVED_SWEEP;

    private static final ObjectMapper MAPPER = new ObjectMapper();

    @TempDir
    Path folder;

    @Test
    void redrawsTheFirstFormatWithNothingLost() throws IOException {
        assertThat(Cli.run("report", SAMPLE, "--format=json").json()).isEqualTo(MAPPER.readTree(SAMPLE.toFile()));
        assertThat(Cli.run("report", SAMPLE).out())
                .contains("fault cliff", "Recommendation:")
                .containsPattern("64 KiB +Arena");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE"})
    void readsAFileAsWindowsSavesIt(String charset) throws IOException {
        Path saved = Files.writeString(
                folder.resolve("a.json"),
                "\ufeff" + Files.readString(SAMPLE).replace("\n", "\r\n"),
                Charset.forName(charset));

        assertThat(Cli.run("report", saved).out())
                .isEqualTo(Cli.run("report", SAMPLE).out());
    }

    @ParameterizedTest
    @CsvSource({
        "100,2,0,within noise",
        "97,2,0,within noise",
        "97,0.1,0,within noise",
        "80,30,0,within noise",
        "80,2,1,regression",
        "130,2,0,improvement"
    })
    void failsOnlyOnARegressionBeyondTheNoise(double gbps, double error, int exitCode, String verdict)
            throws IOException {
        Path a = edited(
                "a.json",
                json -> first(json).put("gbps", 100).put("gbpsError", 2).put("forks", 3));
        Path b = edited(
                "b.json",
                json -> first(json).put("gbps", gbps).put("gbpsError", error).put("forks", 3));
        Cli run = Cli.run("report", a, b, "--fail-on-regression", "--format=json");

        assertThat(run.json().at("/results/0/verdict").asText()).isEqualTo(verdict);
        assertThat(run.exitCode()).isEqualTo(exitCode);
        assertThat(Cli.run("report", a, b).exitCode()).isZero();
        assertThat(Cli.run("report", a, b, "--fail-on-regression", "--tolerance=50%")
                        .exitCode())
                .isZero();
    }

    @Test
    void aRowThatFailsOrGoesIsARegression() throws IOException {
        Path failed = edited("failed.json", json -> first(json).put("error", "broke"));
        Path gone = edited("gone.json", json -> ((ArrayNode) json.get("results")).remove(0));

        assertThat(Cli.run("report", SAMPLE, failed, "--fail-on-regression").exitCode())
                .isEqualTo(1);
        assertThat(Cli.run("report", SAMPLE, gone, "--fail-on-regression").exitCode())
                .isEqualTo(1);
        assertThat(Cli.run("report", gone, SAMPLE, "--fail-on-regression"))
                .returns(0, Cli::exitCode)
                .extracting(Cli::out)
                .asString()
                .contains("only in B");
    }

    @Test
    void refusesWhatIsNotAResultItCanRead() throws IOException {
        Map<Path, String> causes = Map.of(
                edited("newer.json", json -> json.put("formatVersion", 2)),
                "format version 2",
                edited("damaged.json", json -> json.remove("results")),
                "damaged",
                edited("other.json", json -> json.put("kind", "replay")),
                "no measurement in common",
                Files.writeString(
                        folder.resolve("cut.json"), Files.readString(SAMPLE).substring(0, 500)),
                "cut short",
                Files.writeString(folder.resolve("jmh.json"), "[{}]"),
                "no formatVersion",
                Files.writeString(
                        folder.resolve("huge.json"),
                        Files.readString(SAMPLE).replaceFirst("(\"cores\" *: *)\\d+", "$11e999")),
                "too large",
                Files.createFile(folder.resolve("empty.json")),
                "is empty",
                folder,
                "folder");
        causes.forEach((file, cause) -> {
            Cli run = Cli.run("report", SAMPLE, file);
            assertThat(run.err().lines()).singleElement().asString().contains(cause);
            assertThat(run.exitCode()).isEqualTo(2);
        });
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aPageThatCannotBeWrittenWholeLeavesTheOldOne() throws Exception {
        Path page = Files.writeString(folder.resolve("page.html"), "the old page");
        List<String> java = Forks.java(
                List.of("-XX:-UsePerfData"),
                Main.class,
                List.of("report", SAMPLE.toString(), "--html", page.toString()));

        Cli run = Cli.of(new ProcessBuilder("sh", "-c", "ulimit -f 100; exec " + Text.shell(java)));

        assertThat(run.err()).hasLineCount(1).contains(page + " was not written");
        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(page).hasContent("the old page");
        assertThat(folder.toFile().list()).containsExactly("page.html");
    }

    private static ObjectNode first(ObjectNode json) {
        return (ObjectNode) json.at("/results/0");
    }

    private Path edited(String name, Consumer<ObjectNode> edit) throws IOException {
        ObjectNode json = (ObjectNode) MAPPER.readTree(SAMPLE.toFile());
        edit.accept(json);
        return Files.writeString(folder.resolve(name), json.toString());
    }
}
