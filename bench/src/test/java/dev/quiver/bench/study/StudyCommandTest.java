package dev.quiver.bench.study;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.quiver.bench.Cli;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StudyCommandTest {
    @Test
    void withNoNameItListsTheStudies() throws IOException {
        Cli list = Cli.run("study", "--format", "json");
        assertThat(list.exitCode()).isZero();
        assertThat(list.json().get("results").findValuesAsText("study"))
                .contains(
                        "page-faults",
                        "batch-footprint",
                        "pool-vs-native",
                        "tls-server",
                        "rocksdb",
                        "object-footprint");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "rocks | The studies are page-faults, batch-footprint",
                "pool-vs-native --thraeds 4 | --thraeds",
                "column-reads --allocators nonesuch | Unknown allocator",
                "rocksdb --keys 0 | --keys is 0",
                "--keys 0 RocksDB | --keys is 0",
                "rocksdb --keys 200,000,000 | --keys is 200,000,000",
                "rocksdb --keys many | is not a whole number",
                "rocksdb --value-sizes 8 | --value-sizes is 8",
                "rocksdb --keys 100000000 --value-sizes 16m | temporary disk space",
                "rocksdb --order backwards | --order",
                "rocksdb --allocators nonesuch | reusedArray",
                "pool-vs-native --sizes large | not a size",
                "pool-vs-native --threads 1,-2 | --threads is -2",
                "pool-vs-native --threads , | is empty",
                "pool-vs-native --allocators ByteBufferPool:limt=1g | Did you mean",
                "pool-vs-native --allocators allocateDirect:limit=1g | takes no settings",
                "object-footprint --columns 0 | --columns is 0",
                "object-footprint --count 1,000,000 | --count is 1,000,000",
                "page-faults --rows-per-batch 1000000 | 2 GiB",
                "batch-footprint --source tape | --source is 'tape'"
            })
    void badInputIsOneLineBeforeAnythingRuns(String args, String cause) {
        Cli refused = Cli.run((Object[]) ("study " + args).split(" "));
        assertThat(refused.exitCode()).isEqualTo(2);
        assertThat(refused.out()).isEmpty();
        assertThat(refused.err()).hasLineCount(1).contains(cause);
    }

    @Test
    void anAllocatorThatFailsIsARowAndItsFindingIsNotMeasured() throws IOException {
        Cli run = Cli.run((Object[]) ("study pool-vs-native --quick --threads 1 --sizes 64k --warmup 0 --iterations 2"
                        + " --time 20ms --allocators allocateDirect,ByteBufferPool:limit=1k --format json")
                .split(" "));
        assertThat(run.exitCode()).isEqualTo(1);
        JsonNode results = run.json().get("results");
        assertThat(results.get(0).get("millionsPerSecond").asDouble()).isPositive();
        assertThat(results.get(1).get("error").asText()).contains("limit");
        assertThat(run.json().at("/tables/0/rows").findValuesAsText("verdict")).containsOnly("not measured");
    }
}
