package dev.quiver.bench.study;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.quiver.bench.Cli;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Each study from the packaged jar, at its smallest. */
@Timeout(180)
class StudiesIT {
    private static final String BRIEF = " --forks 1 --warmup 0 --iterations 2 --time 100ms --format json";

    @TempDir
    Path temporary;

    @Test
    void tlsServerNamesThePackageWhenWrkIsMissing() throws Exception {
        ProcessBuilder command = study("tls-server");
        command.environment().put("PATH", temporary.toString());
        Cli run = Cli.of(command);
        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.err()).hasLineCount(1).contains("apt install wrk");
    }

    @Test
    @Tag("slow")
    void tlsServerAnswersWrk() throws Exception {
        assumeWrk();
        JsonNode report = report("tls-server --connections 2 --threads 1 --allocators allocateDirect,Arena");
        assertThat(report.get("results")).hasSize(2).allSatisfy(row -> {
            assertThat(row.get("protocol").asText()).startsWith("TLSv1.");
            assertThat(row.get("buffersPerRequest").asDouble()).isGreaterThan(1);
        });
        assertThat(verdicts(report)).hasSize(1).doesNotContain("not measured");
    }

    @Test
    @Tag("slow")
    void theEchoServerAnswersUnderNettysAllocatorsAndAPoolAndNamesALimit() throws Exception {
        JsonNode rows = Cli.of(study(
                        "netty-echo --sizes 5m --allocators PooledByteBufAllocator,AdaptiveByteBufAllocator,Arena,Arena:limit=2m"
                                + BRIEF))
                .json()
                .get("results");

        assertThat(rows.findValues("messagesPerSecond")).hasSize(3).allMatch(rate -> rate.asDouble() > 0);
        assertThat(rows.at("/3/error").asText()).contains("Arena cannot allocate");
    }

    @Test
    @Tag("slow")
    void rocksdbComparesTheValuesOfEveryKeyItUsed() throws Exception {
        JsonNode report = report("rocksdb --operations get,put --order sequential --keys 10 --value-sizes 4k"
                + " --threads 2 --allocators freshArray,Arena");
        assertThat(report.get("results").findValues("valuesChecked")).hasSize(4).allMatch(count -> count.asInt() == 10);
        assertThat(verdicts(report)).hasSize(1).doesNotContain("not measured");
    }

    @Test
    @Tag("slow")
    void pageFaultsTellsColdWarmAndIdleApart() throws Exception {
        assumeTrue(Files.exists(Path.of("/proc/self/smaps")), "Faults are counted on Linux alone.");
        JsonNode report = report("page-faults --rows-per-batch 10000 --rows 20000 --threads 1 --idle 1s"
                + " --allocators Arena:pages=small,Arena:pages=small:idle=1h:trace=leaks");
        JsonNode returning = report.at("/results/0");
        JsonNode keeping = report.at("/results/1");
        // One of the two batches is new memory: half of a GiB's 262,144 small pages, or an eighth with 16 KiB pages.
        assertThat(returning.get("coldFaultsPerGib").asDouble()).isGreaterThan(30_000);
        assertThat(returning.get("idleFaultsPerGib").asDouble()).isGreaterThan(30_000);
        assertThat(keeping.get("idleFaultsPerGib").asDouble()).isLessThan(30_000);
    }

    @Test
    @Tag("slow")
    void batchFootprintSetsThePublishedBatchesAgainstEachOther() throws Exception {
        JsonNode report = report("batch-footprint --quick --binary-size 16 --rows 200000 --allocators Netty --html "
                + temporary.resolve("page.html"));
        assertThat(report.get("results").findValuesAsText("rowsPerBatch")).containsExactly("100000", "10000");
        assertThat(verdicts(report).get(0)).isNotEqualTo("not measured");
        assertThat(temporary.resolve("page.html")).content().contains("13 to 26 Gbps");
    }

    @Test
    @Tag("slow")
    void objectFootprintWeighsABufferAndFindsValidityBuffersOnlyWhereNoneAreStored() throws Exception {
        JsonNode report = report("object-footprint --allocators Arena");
        assertThat(verdicts(report)).containsExactly("does not show", "still shows");
        // The classes that are loaded meanwhile, if they counted, would add 30 bytes or more.
        assertThat(report.at("/results/0/heapBytes").asDouble()).isBetween(315.0, 340.0);
    }

    @Test
    @Tag("slow")
    void aSignalRemovesTheDatabase() throws Exception {
        Process process = start("rocksdb --operations put --value-sizes 16 --time 60s");
        stopWhen(process, () -> {
            try (Stream<Path> files = Files.find(temporary, 9, (file, attributes) -> file.endsWith("CURRENT"))) {
                return files.findAny().isPresent();
            } catch (UncheckedIOException e) {
                // RocksDB renamed a file during the walk.
                return false;
            }
        });
    }

    @Test
    @Tag("slow")
    void aSignalStopsWrk() throws Exception {
        assumeWrk();
        Process process = start("tls-server --connections 1 --time 60s");
        stopWhen(
                process,
                () -> process.descendants()
                        .anyMatch(child -> child.info().commandLine().orElse("").contains("--connections=1")));
    }

    private void stopWhen(Process process, Callable<Boolean> running) throws Exception {
        List<ProcessHandle> children;
        try {
            while (!running.call()) {
                assertThat(process.isAlive()).isTrue();
                Thread.sleep(50);
            }
            children = process.descendants().toList();
        } finally {
            process.destroy();
            process.waitFor();
        }
        // A killed orphan has no command line, whether or not anything has reaped it yet.
        assertThat(children)
                .isNotEmpty()
                .noneMatch(child -> child.info().command().isPresent());
        assertThat(temporary).isEmptyDirectory();
    }

    private Process start(String args) throws IOException {
        return study(args)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.DISCARD)
                .start();
    }

    private ProcessBuilder study(String args) {
        ProcessBuilder builder = Cli.jarProcess((Object[]) ("study " + args).split(" "));
        builder.command().add(1, "-Djava.io.tmpdir=" + temporary);
        builder.environment().remove("TMPDIR");
        return builder;
    }

    private JsonNode report(String args) throws Exception {
        Cli run = Cli.of(study(args + BRIEF));
        assertThat(run.exitCode()).as(run.err() + run.out()).isZero();
        assertThat(temporary).isDirectoryNotContaining(Files::isDirectory);
        return run.json();
    }

    private static List<String> verdicts(JsonNode report) {
        return report.at("/tables/0/rows").findValuesAsText("verdict");
    }

    private static void assumeWrk() {
        assumeTrue(Boolean.getBoolean("test.strict")
                || Stream.of(System.getenv("PATH").split(File.pathSeparator))
                        .anyMatch(folder -> Files.isExecutable(Path.of(folder, "wrk"))));
    }
}
