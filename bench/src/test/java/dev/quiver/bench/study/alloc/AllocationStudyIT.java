package dev.quiver.bench.study.alloc;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.quiver.bench.Cli;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(180)
class AllocationStudyIT {
    private static final double MIB = 1 << 20;

    @Test
    @EnabledOnOs(OS.LINUX)
    @Tag("slow")
    void oversizedVectorsShowPretouchingInTheResidentSize() throws Exception {
        JsonNode rows = table("--patterns oversized --allocators Arena,Arena:pretouch=true");
        assertThat(rows.findValuesAsText("allocator")).containsExactly("Unsafe", "Arena", "Arena:pretouch=true");
        // A huge page for each of the 32, and JNA.
        assertThat(peakMib(rows, 1) - peakMib(rows, 0)).isLessThan(32 * 2 + 24);
        assertThat(peakMib(rows, 2)).isGreaterThan(1024);
    }

    @ParameterizedTest
    @CsvSource({"one-column, 510, 0.6", "many-columns, 320, 1.1"})
    @Tag("slow")
    @EnabledOnOs(OS.LINUX)
    void growingColumnsPeakLowerThanUnsafeOrLevel(String pattern, double leastMib, double mostRatio) throws Exception {
        JsonNode rows = table("--patterns " + pattern);
        assertThat(peakMib(rows, 0)).isGreaterThanOrEqualTo(leastMib);
        assertThat(rows.at("/1/vsUnsafe").asDouble()).isBetween(0.45, mostRatio);
    }

    @Test
    @Tag("slow")
    void everyStallThatCanRunHereIsMeasuredBesideUnsafe() throws Exception {
        JsonNode rows = table("--parts stalls --warmup 0 --time 100ms");
        assertThat(rows).hasSize(Runtime.version().feature() >= 21 ? 8 : 6).allSatisfy(row -> {
            assertThat(row.get("nanos").asDouble()).isPositive();
            assertThat(row.get("vsUnsafe").asDouble()).isPositive();
        });
    }

    private static double peakMib(JsonNode rows, int row) {
        return rows.get(row).get("peakResidentBytes").asDouble() / MIB;
    }

    private static JsonNode table(String flags) throws Exception {
        Cli run = Cli.of(Cli.jarProcess((Object[]) ("study allocation --forks 1 --format json " + flags).split(" ")));
        assertThat(run.exitCode()).as(run.err() + run.out()).isZero();
        assertThat(run.json().get("results")).isEmpty();
        return run.json().at("/tables/0/rows");
    }
}
