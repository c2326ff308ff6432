package dev.quiver.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IcebergIT {
    @TempDir
    Path folder;

    @Test
    void aScanUnderTheAgentGivesStockResultsFromArena() throws Exception {
        Ran arena = scan(Ran.arenaFlags("statistics"));

        assertThat(arena.out()).isEqualTo(scan(Ran.STOCK_FLAGS).out()).contains("400000 rows");
        Ran.assertArenaServedWithoutLeak(arena.err(), 1, 3);
    }

    private Ran scan(String flags) throws Exception {
        return Ran.in(
                folder,
                Map.of("JAVA_TOOL_OPTIONS", flags),
                Ran.JAVA,
                "-cp",
                Ran.classPath("iceberg"),
                "dev.quiver.consumers.iceberg.Scan",
                folder.resolve("table"),
                200_000,
                2);
    }
}
