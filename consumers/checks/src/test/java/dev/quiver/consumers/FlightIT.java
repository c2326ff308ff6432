package dev.quiver.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlightIT {
    private static final int BATCHES = 6;

    /** 8 MB a batch: several huge pages. */
    private static final int ROWS = 1_000_000;

    private static final String DIGEST = BATCHES * ROWS + " rows, checksum "
            + LongStream.range(0, BATCHES * ROWS).reduce(0, (sum, value) -> 31 * sum + value);

    @TempDir
    Path folder;

    @Test
    void doGetAndDoPutGiveStockResultsFromArenaInServerAndClient() throws Exception {
        Ran arena = run("FlightRoundTrip", Ran.arenaFlags("statistics"));
        assertThat(arena.out())
                .isEqualTo(run("FlightRoundTrip", Ran.STOCK_FLAGS).out());
        assertThat(arena.out()).contains("DoGet: " + DIGEST, "DoPut: " + DIGEST);
        // Each side sends twice and receives twice.
        Ran.assertArenaServedWithoutLeak(arena.err(), 2, 4 * BATCHES);
    }

    @Test
    void theCDataInterfaceGivesStockResultsFromArena() throws Exception {
        Ran arena = run("NativeRoundTrip", Ran.arenaFlags("statistics"));
        assertThat(arena.out())
                .isEqualTo(run("NativeRoundTrip", Ran.STOCK_FLAGS).out())
                .contains(DIGEST);
        Ran.assertArenaServedWithoutLeak(arena.err(), 1, BATCHES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"FlightRoundTrip", "NativeRoundTrip"})
    void guardFindsNothing(String program) throws Exception {
        Ran guard = run(program, Ran.agentFlags("statistics", "Guard:fast=all"));
        assertThat(guard.out()).contains(DIGEST);
        assertThat(guard.err()).contains("Guard statistics").doesNotContain("quiver: Guard: ", "quiver: leak");
    }

    private Ran run(String program, String flags) throws Exception {
        String main = "dev.quiver.consumers.flight." + program;
        return Ran.in(
                folder,
                Map.of("JAVA_TOOL_OPTIONS", flags),
                Ran.JAVA,
                "-cp",
                Ran.classPath("flight"),
                main,
                BATCHES,
                ROWS);
    }
}
