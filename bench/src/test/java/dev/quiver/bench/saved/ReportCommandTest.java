package dev.quiver.bench.saved;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.quiver.bench.Cli;
import dev.quiver.bench.Main;
import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.measure.Forks;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Estimate;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Text;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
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
        "100,2,0,tie",
        "97,2,0,tie",
        "97,0.1,0,tie",
        "80,60,3,inconclusive",
        "80,2,1,regression",
        "71,12,1,regression",
        "130,2,0,improvement"
    })
    void failsOnlyOnARegressionBeyondTheNoise(double gbps, double error, int exitCode, String verdict)
            throws IOException {
        Path a = edited(
                "a.json",
                json -> first(json).put("gbps", 100).put("gbpsError", 2).put("forks", 5));
        Path b = edited(
                "b.json",
                json -> first(json).put("gbps", gbps).put("gbpsError", error).put("forks", 5));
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

    @ParameterizedTest
    @CsvSource({
        "peakResidentBytes, 400e6, 800e6, 1, 381.5 MiB",
        "peakResidentBytes, 100e6, 107e6, 0, 102 MiB",
        "faultsPerGib, 139, 262090, 1, '262,090'",
        "faultsPerGib, 0, 900, 0, 900"
    })
    void memoryAndFaultsAreJudgedEvenOnABusyMachine(String key, double before, double after, int exitCode, String shown)
            throws IOException {
        Path a = edited("a.json", json -> first(json).put(key, before));
        Path b = edited("b.json", json -> first(json).put(key, after));
        Path busy = edited("busy.json", json -> {
            first(json).put(key, after).put("gbps", 1);
            ((ObjectNode) json.get("environment")).put("busy", true);
        });
        Cli run = Cli.run("report", a, b, "--fail-on-regression");
        assertThat(run.out()).contains(shown);
        assertThat(run.exitCode()).isEqualTo(exitCode);
        assertThat(Cli.run("report", a, busy, "--fail-on-regression").exitCode())
                .isEqualTo(exitCode == 1 ? 1 : 3);
    }

    @Test
    void unchangedCodeSeldomFailsHoweverManyRowsThereAreAndADropInOneDoes() {
        Random random = new Random(1);
        int[] failed = new int[2];
        for (int trial = 0; trial < 600; trial++) {
            failed[trial % 2] +=
                    new Difference(seeded(random, 1), seeded(random, trial % 2 == 0 ? 1 : 0.7), 0.05).regressions() > 0
                            ? 1
                            : 0;
        }
        assertThat(failed[0]).isLessThan(20);
        assertThat(failed[1]).isGreaterThan(285);
    }

    @ParameterizedTest
    @CsvSource({
        "thrpt, 100, 1, 0",
        "thrpt, 70, 1, 1",
        "thrpt, 140, 1, 0",
        "avgt, 70, 1, 0",
        "avgt, 140, 1, 1",
        "thrpt, 100, 3, 0",
        "thrpt, 100, 500, 1"
    })
    void readsJmhsOwnJson(String mode, double score, double faults, int exitCode) throws IOException {
        Cli run = Cli.run(
                "report", jmh("a.json", mode, 100, 1), jmh("b.json", mode, score, faults), "--fail-on-regression");
        assertThat(run.out()).as(run.err()).contains("x.Y.z", "size=1k", "ops/s");
        assertThat(run.exitCode()).isEqualTo(exitCode);
    }

    private Path jmh(String name, String mode, double score, double faults) throws IOException {
        return Files.writeString(
                folder.resolve(name), """
        [{"benchmark": "x.Y.z", "mode": "%s", "threads": 1, "params": {"size": "1k"},
          "primaryMetric": {"scoreUnit": "ops/s", "scoreError": "NaN", "rawData": [[%s], [%s], [%s]]},
          "secondaryMetrics": {"mem.faults": {"score": %s}, "mem.faults.norm": {"score": %s}}}]
        """.formatted(mode, score * 0.97, score, score * 1.03, faults * score, faults));
    }

    /** Twelve rows of five forks that differ by 6%, the first at that share of its usual speed. */
    private static Report seeded(Random random, double share) {
        Report.Builder report = Report.builder("compare", "").columns(Column.key("name", ""), Figures.GBPS);
        for (int row = 0; row < 12; row++) {
            double speed = row == 0 ? 50 * share : 50;
            report.row(new Row()
                    .put("name", row)
                    .put(
                            "gbps",
                            Estimate.of(DoubleStream.generate(() -> speed * Math.exp(0.06 * random.nextGaussian()))
                                    .limit(5)
                                    .toArray())));
        }
        return report.build(Map.of());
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
