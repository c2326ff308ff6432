package dev.quiver.bench.replay;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.quiver.bench.Cli;
import dev.quiver.bench.Outside;
import dev.quiver.bench.measure.Forks;
import dev.quiver.bench.replay.pattern.Patterns;
import dev.quiver.bench.users.Planted;
import dev.quiver.tracing.internal.file.TraceWriter;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** From the packaged jar. */
@EnabledOnOs(OS.LINUX)
@Timeout(300)
class ReplayIT {
    private static final long MIB = 1 << 20;

    @TempDir
    Path folder;

    /** Keeps vectors that it hardly fills, and one that it zeroes, and ends with no shutdown hook. */
    static final class Sparse {
        public static void main(String[] args) throws Exception {
            BufferAllocator root = new RootAllocator();
            for (int vector = 0; vector < 300; vector++) {
                root.buffer(MIB / 2 + 1).setLong(0, 1);
            }
            root.buffer(32 * MIB).setZero(0, 32 * MIB);
            Path trace = Path.of("quiver-" + ProcessHandle.current().pid() + ".qtrace");
            while (TraceSummary.of(trace).peakWrittenBytes() < 32 * MIB) {
                Thread.sleep(20);
            }
            Runtime.getRuntime().halt(0);
        }
    }

    @Test
    @Tag("slow")
    void aRecordedProgramTakesWhatItWroteInTheSizesThatItAskedFor() throws Exception {
        Cli run = Cli.of(Cli.jarProcess(Stream.concat(
                                Stream.of("run", "--trace=record", "--"),
                                Forks.java(List.of("-XX:TieredStopAtLevel=1"), Sparse.class, List.of()).stream())
                        .toArray())
                .directory(folder.toFile()));
        assertThat(run.exitCode()).as(run.err()).isZero();
        JsonNode rows = replay(folder.toFile().listFiles()[0], "--allocators=Mmap", "--vary=rounding=arrow,exact")
                .get("results");
        assertThat(rows.findValuesAsText("allocator")).containsExactly("Mmap:rounding=arrow", "Mmap:rounding=exact");
        assertThat(rows.findValues("peakLiveBytes"))
                .map(bytes -> bytes.asLong() / MIB)
                .containsExactly(332L, 182L);
        assertThat(rows.findValues("peakResidentBytes"))
                .allSatisfy(bytes -> assertThat(bytes.asLong()).isBetween(32 * MIB, 48 * MIB));
    }

    @Test
    @Tag("slow")
    void plantedPoolsAreRankedForWhatTheyDo() throws Exception {
        Path trace = folder.resolve("a.qtrace");
        try (TraceWriter writer = new TraceWriter(Files.newOutputStream(trace))) {
            for (int batch = 0; batch < 10; batch++) {
                writer.free(1, batch, writer.allocate(1, batch, 32 * MIB, 32 * MIB, 32 * MIB));
            }
        }
        JsonNode json = replay(
                trace,
                "--class-path",
                Planted.listIn(folder) + File.pathSeparator + Cli.ROOT.resolve("bench/target/test-classes"),
                "--allocators=Hoarder,Slow,Liar,Arena");
        JsonNode rows = json.get("results");
        assertThat(rows.findValues("heldPerLive"))
                .map(ratio -> Math.round(ratio.asDouble()))
                .containsExactly(10L, 1L, 4L, 1L);
        assertThat(rows.at("/1/nanos").asDouble()).as("its pauses").isGreaterThan(1e9);
        assertThat(rows.at("/2/poolPeakBytes").asLong()).isOne();
        // Any of the three may be the slowest, and so be named as the baseline.
        assertThat(json.get("conclusion").toString())
                .containsPattern("Least memory: a tie of (Arena, Slow|Slow, Arena);")
                .doesNotContainPattern("Recommendation: (Hoarder|Liar|Slow)");
        Map<String, Long> parts = parts(json);
        assertThat(parts.get("Hoarder idle")).isGreaterThan(280 * MIB);
        assertThat(parts).containsEntry("Liar live", 32 * MIB);
        for (JsonNode row : rows) {
            assertThat(Parts.NAMES.stream()
                            .mapToLong(part -> parts.get(row.get("allocator").asText() + " " + part))
                            .sum())
                    .isEqualTo(row.get("peakResidentBytes").asLong());
        }
    }

    @Test
    void thePartsTellRoundingFromFragmentation() throws Exception {
        Path trace = folder.resolve("a.qtrace");
        List<Integer> holes = new ArrayList<>();
        try (TraceWriter writer = new TraceWriter(Files.newOutputStream(trace))) {
            for (int pair = 0; pair < 64; pair++) {
                writer.allocate(1, 0, MIB / 2, MIB / 2, MIB / 8);
                holes.add(writer.allocate(1, 0, MIB / 2, MIB / 2, MIB / 8));
            }
            for (int hole : holes) {
                writer.free(1, 0, hole);
            }
            writer.allocate(1, 0, 64 * MIB, 64 * MIB, 64 * MIB);
        }
        Map<String, Long> parts = parts(replay(trace, "--allocators=Direct"));
        assertThat(parts.get("Direct live")).isEqualTo(72 * MIB);
        assertThat(parts.get("Direct rounding")).isBetween(24 * MIB, 26 * MIB);
        assertThat(parts.get("Direct fragmentation")).isBetween(26 * MIB, 36 * MIB);
    }

    @Test
    @Tag("slow")
    void copiesShareOneAllocator() throws Exception {
        JsonNode row = replay("--pattern=xmalloc", "--allocators=Arena", "--concurrent", "--copies=3")
                .at("/results/0");
        assertThat(row.get("pattern").asText()).isEqualTo("xmalloc");
        assertThat(row.get("peakLiveBytes").asLong()).isBetween(6 * MIB, 9 * MIB);
    }

    @Test
    @Tag("slow")
    void everyPatternPlaysInCopiesThatContend() throws Exception {
        JsonNode json = replay("--pattern=all", "--allocators=Arena", "--concurrent", "--copies=2");
        assertThat(json.findValues("error")).isEmpty();
        assertThat(json.get("results").findValuesAsText("pattern")).isEqualTo(Patterns.names());
        assertThat(json.get("results"))
                .allMatch(row -> row.get("restingResidentBytes").isNumber());
        Map<String, JsonNode> rows = json.get("results")
                .valueStream()
                .collect(Collectors.toMap(row -> row.get("pattern").asText(), row -> row));
        rows.forEach((name, row) -> {
            // Arrow counts a vector twice as it grows in place, which shows most where the columns are few.
            double share = switch (name) {
                case "doubling", "one-column", "wide-columns", "repeated" -> 0.5;
                case "narrow-columns", "many-columns", "many-repeated" -> 0.9;
                default -> 1;
            };
            assertThat(row.get("smallestLimitBytes").asDouble())
                    .as(name + ", however the threads met in the timed fork")
                    .isGreaterThanOrEqualTo(share * row.get("peakLiveBytes").asDouble());
        });
        assertThat(rows.get("one-column").get("smallestLimitBytes").asLong())
                .as("two columns that grow in place to 512 MiB")
                .isBetween(1024 * MIB, 1040 * MIB);
    }

    @Test
    @Tag("slow")
    void chromiumDrawsAndZoomsTheHeapOfAMillionEvents() throws Exception {
        Path trace = folder.resolve("a.qtrace");
        Path page = folder.resolve("heap.html");
        Random random = new Random(1);
        int[] slots = new int[2000];
        try (TraceWriter writer = new TraceWriter(Files.newOutputStream(trace))) {
            for (int block = 0; block < 501_000; block++) {
                int at = block < slots.length ? block : random.nextInt(slots.length);
                long bytes = 64L << random.nextInt(8);
                if (block >= slots.length) {
                    writer.free(1, block, slots[at]);
                }
                slots[at] = writer.allocate(1, block, bytes, bytes, bytes);
            }
        }
        assertThat(replay(trace, "--allocators=Arena", "--html", page)
                        .get("tables")
                        .findValuesAsText("name"))
                .doesNotContain("heap");
        Files.writeString(page, """
        <script>
        const [canvas, output] = ["#heap canvas", "#heap output"].map(name => document.querySelector(name));
        let turns = 0;
        new MutationObserver(() => {
          const inked = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.filter((value, at) => at % 4 === 3 && value > 0).length;
          document.body.append(`[${output.textContent} ${inked} pixels]`);
          const box = canvas.getBoundingClientRect();
          if (turns++ === 0) canvas.dispatchEvent(new WheelEvent("wheel", {deltaY: -1500, clientX: box.x + box.width / 2, clientY: box.y + box.height / 2}));
        }).observe(output, {childList: true});
        </script>
        """, StandardOpenOption.APPEND);
        assertThat(Outside.drawn(page, folder))
                .containsPattern(
                        "\\[501,000 of 501,000 blocks; events 0 to 1,000,001 .*? \\d{6} pixels]\\[\\d?\\d?,?\\d{1,3} of 501,000 blocks; events 47\\d,\\d+ to 52.*? [1-9]\\d+ pixels]");
    }

    private static Map<String, Long> parts(JsonNode json) {
        return json.get("tables")
                .valueStream()
                .filter(table -> table.get("name").asText().equals("parts"))
                .flatMap(table -> table.get("rows").valueStream())
                .collect(Collectors.toMap(
                        row -> row.get("allocator").asText() + " "
                                + row.get("part").asText(),
                        row -> row.get("bytes").asLong()));
    }

    private static JsonNode replay(Object... args) throws Exception {
        Cli run = Cli.jar(Stream.concat(Stream.of("replay", "--forks=1", "--rest=0", "--format=json"), Stream.of(args))
                .toArray());
        assertThat(run.exitCode()).as(run.err() + run.out()).isZero();
        assertThat(run.err()).doesNotContain("quiver: ", "failed");
        return run.json();
    }
}
