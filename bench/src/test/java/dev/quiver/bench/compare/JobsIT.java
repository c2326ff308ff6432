package dev.quiver.bench.compare;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.quiver.bench.Cli;
import dev.quiver.bench.Outside;
import dev.quiver.bench.job.batch.Pyarrow;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Contender;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The jobs from the packaged jar, at their smallest. */
@Timeout(300)
class JobsIT {
    private static final List<String> BRIEF =
            List.of("--quick", "--forks=1", "--warmup=0", "--iterations=2", "--time=20ms");

    @TempDir
    Path folder;

    @Test
    void allJobsGiveOneMatrixAndOneChecksum() throws Exception {
        Cli run = compare(
                "--job=all",
                "--allocators=Arena",
                "--type=mixed",
                "--rows=3000",
                "--rows-per-batch=1000",
                "--codec=lz4",
                "--format=json");
        JsonNode results = run.json().get("results");
        Path saved = Files.writeString(folder.resolve("all.json"), run.out());

        assertThat(run.json().findValues("error")).isEmpty();
        assertThat(results.findValuesAsText("job")).containsExactly("read", "stream", "build", "write", "flight");
        assertThat(Set.copyOf(results.findValuesAsText("checksum"))).hasSize(1);
        assertThat(run.json().at("/input/deserializer").asText()).isEqualTo("arrow");
        assertThat(run.json().at("/environment/busy").isBoolean()).isTrue();
        assertThat(results.findValues("codecShare"))
                .map(share -> share.asDouble() > 0)
                .containsExactly(true, true, false, true, false);
        assertThat(List.of("gbps", "doGetGbps", "doPutGbps"))
                .allMatch(key -> results.get(4).get(key).asDouble() > 0);
        assertThat(Cli.run("report", saved).out().lines().filter(line -> line.startsWith("Arena ")))
                .hasSize(1);
    }

    @Test
    void onlyTheRowWithFastPathsEscapesArrowsSlowLz4() throws Exception {
        Cli run = compare(
                Cli.ROOT
                        .resolve("src/test/resources/types/linked_blocks_lz4.arrow")
                        .toString(),
                "--allocators=Arena,Arena:fast=lz4,streams",
                "--jvm-flags=-Xlog:class+load:file=" + folder.resolve("%p.log"),
                "--format=json");

        assertThat(run.json().findValues("error")).isEmpty();
        assertThat(run.json().get("results").findValuesAsText("allocator"))
                .containsExactly("Arena", "Arena:fast=lz4,streams");
        List<Boolean> slow = new ArrayList<>();
        try (DirectoryStream<Path> logs = Files.newDirectoryStream(folder)) {
            for (Path log : logs) {
                slow.add(Files.readString(log).contains("lz4.BlockLZ4CompressorInputStream"));
            }
        }
        assertThat(slow).containsExactlyInAnyOrder(true, false);
    }

    @Test
    void withASelectionOnlyStockArrowsRowReadsTheWholeBatch() throws Exception {
        JsonNode json = compare(
                        "--allocators=Netty,Arena", "--type=mixed", "--rows=3000", "--select=c4,c0", "--format=json")
                .json();
        assertThat(json.findValues("error")).isEmpty();
        assertThat(json.get("results").findValuesAsText("deserializer")).containsExactly("arrow", "quiver");
        assertThat(Set.copyOf(json.get("results").findValuesAsText("checksum"))).hasSize(1);
        assertThat(json.get("notes").toString()).contains("it reads the whole batch");
    }

    @Test
    @Tag("slow")
    void aBusyMachineIsRecordedAndGetsNoAdvice() throws Exception {
        AtomicBoolean done = new AtomicBoolean();
        for (int i = 0; i < 2 * Runtime.getRuntime().availableProcessors(); i++) {
            new Thread(() -> {
                        while (!done.get()) {
                            Thread.onSpinWait();
                        }
                    })
                    .start();
        }
        JsonNode json;
        try {
            json = compare("--allocators=Netty,Arena", "--rows=1000", "--format=json")
                    .json();
        } finally {
            done.set(true);
        }

        assertThat(json.at("/environment/busy").asBoolean()).isTrue();
        assertThat(json.get("conclusion").toString())
                .contains("No recommendation: the machine was busy")
                .doesNotContain("javaagent");
    }

    @Test
    @Tag("slow")
    void aFailingFlightServerIsARowThatSaysWhy() throws Exception {
        Cli run = compare("--job=flight", "--allocators=Arena:limit=1m", "--rows=3000", "--format=json");

        assertThat(run.json().at("/results/0/error").asText()).contains("quiver.limit");
        assertThat(run.exitCode()).isEqualTo(1);
    }

    @ParameterizedTest
    @Tag("slow")
    @ValueSource(strings = {"nested.arrow", "pandas_lz4.feather", "polars_categorical.arrow", "polars_views.arrows"})
    void pyarrowGetsArrowJavasChecksumAtEveryJobThatItCanDo(String name) throws Exception {
        Outside.require(Pyarrow.whyNot(Workload.DEFAULT).isEmpty(), "pyarrow");

        Cli run = compare(
                Outside.data("everyday/" + name).toString(),
                "--job=read,stream,write,flight",
                "--allocators=pyarrow",
                "--format=json");

        assertThat(run.json().findValues("error")).isEmpty();
        assertThat(run.json().get("results").findValues("gbps")).hasSize(4).allMatch(gbps -> gbps.asDouble() > 0);
    }

    @Test
    @Tag("slow")
    void tunedGlibcKeepsWhatArenaGivesBack() throws Exception {
        Outside.require(Contender.of("glibcTuned").missing().isEmpty(), "glibc");

        JsonNode results = Cli.jar("compare", "--allocators=glibcTuned,Arena", "--forks=1", "--format=json")
                .json()
                .get("results");

        assertThat(results.get(0).get("faultsPerGib").asDouble()).isLessThan(10_000);
        assertThat(results.get(0).get("restingResidentBytes").asLong()
                        - results.get(1).get("restingResidentBytes").asLong())
                .isGreaterThan(150 << 20);
    }

    @Test
    void aUsersOwnBenchmarkRunsUnderEachAllocator() throws Exception {
        Path results = folder.resolve("results.json");

        Cli run = Cli.jar(
                "jmh",
                "--class-path",
                Cli.ROOT.resolve("bench/target/test-classes"),
                "--allocators",
                "Unsafe,Arena",
                "UsersBenchmark",
                "-rf",
                "json",
                "-rff",
                results);

        assertThat(run.exitCode()).as(run.out() + run.err()).isZero();
        assertThat(new ObjectMapper()
                        .readTree(results.toFile())
                        .findValues("params")
                        .toString())
                .isEqualTo("""
                [{"allocator":"Unsafe","bytes":"64"}, {"allocator":"Arena","bytes":"64"}]""");
        assertThat(run.out()).containsSubsequence("the Arrow allocator is Unsafe", "the Arrow allocator is Arena");
    }

    private static Cli compare(String... args) throws Exception {
        return Cli.jar(Stream.of(List.of("compare"), BRIEF, List.of(args))
                .flatMap(List::stream)
                .toArray());
    }
}
