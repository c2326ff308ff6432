package dev.quiver.bench.compare;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.quiver.bench.Cli;
import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.Load;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Environment;
import dev.quiver.bench.report.Estimate;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SweepTest {
    private static final List<Long> SIZES = List.of(64L << 10, 1L << 20, 16L << 20);

    @Test
    void recommendsTheBestSizeAndAnAllocatorForEachOtherSize() throws IOException {
        Report report = SweepReport.of(
                        Report.builder("sweep", ""),
                        new SweepPoints(Optional.empty(), Grid.UNIT, SIZES),
                        List.of(
                                row(64, "Netty", 50, 20_000),
                                row(64, "Arena", 51, 0),
                                row(1024, "Netty", 70, 0),
                                row(1024, "Arena", 90, 0),
                                row(1024, "map", 200, 0),
                                row(16_384, "Netty", 20, 262_144),
                                row(16_384, "Arena", 60, 0),
                                row(16_384, "map", 200, 16_384),
                                row(65_536, "Netty", 10, 262_144)),
                        new Load(0, 0, 1))
                .build();

        assertThat(report.conclusion())
                .startsWith(
                        "Recommendation: 1,024 rows per batch (1 MiB) with the allocator Arena, at 90.0 ± 2.0 Gbps.",
                        "If the batch size is not yours to choose: 64 KiB with Netty, 16 MiB with Arena, 64 MiB with Netty.");
        assertThat(report.notes()).anyMatch(note -> note.endsWith("from there on): Netty at 16 MiB."));
        assertThat(report.charts().get(0).marks())
                .contains(new Chart.Mark("fault cliff (Netty)", 16 << 20))
                .hasSize(Environment.cacheBytes().size() + 1);
    }

    @Test
    void aBusyMachineGetsNoAdvice() throws IOException {
        Report report = SweepReport.of(
                        Report.builder("sweep", ""),
                        new SweepPoints(Optional.empty(), Grid.UNIT, SIZES),
                        List.of(row(64, "Netty", 20, 0), row(64, "Arena", 90, 0)),
                        new Load(0.5, 0, 0.6))
                .build();

        assertThat(report.conclusion())
                .singleElement()
                .asString()
                .startsWith("No recommendation: the machine was busy");
    }

    @Test
    void sizesAboveAWholeFileAreMeasuredOnce() throws IOException {
        try (Dataset file = Dataset.generate(Workload.DEFAULT.with(Workload.ROWS, 500L))) {
            SweepPoints points = new SweepPoints(Optional.of(file), Grid.UNIT, SIZES);

            assertThat(points.grid().points())
                    .map(point -> points.coordinates(point).get("rowsPerBatch"))
                    .containsExactly(63, 500);
        }
    }

    @Test
    void variesAnyKnobBesideTheBatchSize() throws IOException {
        Cli run = Cli.run(
                "sweep",
                "--quick",
                "--format=json",
                "--allocators=Arena",
                "--rows=10,000",
                "--rows-per-batch=1,000",
                "--type=int,double",
                "--deserializer=arrow");
        JsonNode results = run.json().get("results");

        assertThat(run.err().lines().findFirst().orElseThrow()).contains("2 points", "Estimate");
        assertThat(results.findValuesAsText("type")).containsExactly("int", "double");
        assertThat(results.findValuesAsText("batchBytes")).containsExactly("4000", "8000");
        assertThat(run.json().get("conclusion").toString())
                .contains(
                        run.json().at("/environment/busy").asBoolean()
                                ? "busy"
                                : "type double: Recommendation: 1,000 rows per batch");
    }

    @Test
    void aFileKeepsItsCodecAndEachSizeTellsItsLimit() throws IOException {
        Cli run = Cli.run(
                "sweep",
                Cli.ROOT.resolve("src/test/resources/everyday/zstd.feather"),
                "--rows-per-batch=100",
                "--quick",
                "--forks=1",
                "--format=json",
                "--allocators=Arena",
                "--vary=pages=small");
        assertThat(run.json().at("/input/codec").asText()).as(run.err()).isEqualTo("zstd");
        assertThat(run.json().at("/results/0/allocator").asText()).isEqualTo("Arena:pages=small");
        JsonNode row = run.json().at("/results/0");
        assertThat(List.of("/codecShare", "/limitBytes", "/gbpsForks/0"))
                .allMatch(key -> row.at(key).asDouble() > 0);
    }

    private static Row row(int kib, String allocator, double gbps, double faults) {
        return new Row()
                .put("batchBytes", kib * 1024L)
                .put("rowsPerBatch", kib)
                .put("allocator", allocator)
                .put("gbps", new Estimate(gbps, 2))
                .put("forks", 3)
                .put("faultsPerGib", faults);
    }
}
