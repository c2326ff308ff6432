package dev.quiver.bench.inspect;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.quiver.Quiver;
import dev.quiver.bench.Cli;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InspectCommandTest {
    private static final Path EVERYDAY = Cli.ROOT.resolve("src/test/resources/everyday");
    private static final Path PLAIN = EVERYDAY.resolve("plain.arrow");
    private static final Path PARQUET = EVERYDAY.resolve("parquet_named.arrow");

    @Test
    void theTableShowsTheSchemaAndEachBatch() {
        Cli cli = Cli.run("inspect", EVERYDAY.resolve("dict_deltas.arrow"));
        assertThat(cli.exitCode()).isZero();
        assertThat(cli.err()).isEmpty();
        assertThat(cli.out())
                .contains("-> Utf8>")
                .containsPattern("(?m)^ +30 +3 +1 ")
                .containsPattern("(?m)^ +2 +10 ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain.arrows", "plain.arrow", "pandas_lz4.feather", "truncated.arrows"})
    void standardInputGivesWhatTheFileDoes(String name) throws IOException {
        Path file = Cli.ROOT.resolve("src/test/resources/everyday").resolve(name);
        Cli direct = Cli.run("inspect", "--format", "json", file);
        InputStream real = System.in;
        System.setIn(new ByteArrayInputStream(Files.readAllBytes(file)));
        try {
            Cli piped = Cli.run("inspect", "--format", "json", "-");
            assertThat(piped.exitCode()).isEqualTo(direct.exitCode()).isEqualTo(name.startsWith("trunc") ? 2 : 0);
            assertThat(piped.json().path("checksum")).isEqualTo(direct.json().path("checksum"));
        } finally {
            System.setIn(real);
        }
    }

    @Test
    void showsTheCodecAColumnsBytesAndEveryStreamOfAFile() throws IOException {
        Path samples = Cli.ROOT.resolve("src/test/resources/reported");
        JsonNode old = Cli.run("inspect", "--format=json", samples.resolve("arrow017_lz4.feather"))
                .json();
        assertThat(old.get("codec").asText()).isEqualTo("lz4");
        assertThat(old.at("/schema/0/bytes").asLong()).isEqualTo(5 * 8 + 1);
        assertThat(Cli.run("inspect", "--format=json", samples.resolve("java_sparse_union_unset.arrow"))
                        .err())
                .isEmpty();
        assertThat(Cli.run("inspect", samples.resolve("three_streams.arrows")).out())
                .containsPattern("(?m)^ +300 +3 ");
        assertThat(Cli.run("inspect", samples.resolve("../everyday/plain.arrows"))
                        .err())
                .isEmpty();
    }

    @Test
    void badInputIsOneLineAndExitTwo() {
        Cli cli = Cli.run("inspect", PARQUET);
        assertThat(cli.exitCode()).isEqualTo(2);
        assertThat(cli.out()).isEmpty();
        assertThat(cli.err()).hasLineCount(1).startsWith(PARQUET + " is a Parquet file");
    }

    @Test
    void selectShowsThoseColumnsOrTheNamesThatExist() throws IOException {
        Path file = EVERYDAY.resolve("../types/refused_among_others.arrows");
        JsonNode chosen = Cli.run("inspect", "--format=json", "--select", " \"last\" , first", file)
                .json();
        Cli wrong = Cli.run("inspect", "--select", "lost", file);

        assertThat(chosen.get("schema").findValuesAsText("name")).containsExactly("last", "first");
        assertThat(wrong.err()).hasLineCount(1).contains("no column 'lost'", "'last'");
        assertThat(wrong.exitCode()).isEqualTo(2);
    }

    @Test
    void recoverReadsWhatIsWholeAndSaysWhatIsLeft() throws IOException {
        Cli cli = Cli.run("inspect", "--format=json", "--recover", EVERYDAY.resolve("truncated.arrows"));

        assertThat(cli.json().get("batches").asInt()).isEqualTo(2);
        assertThat(cli.err()).contains("which were not read");
    }

    @Test
    void theChecksumDependsOnTheValuesAndNotOnTheirFormat() throws IOException {
        List<String> sums = outcomes(
                "Arena",
                Stream.of(
                                "everyday/plain.arrow",
                                "everyday/plain.arrows",
                                "everyday/cut_between_batches.arrows",
                                "types/mixed_lz4.arrows",
                                "types/mixed_zstd.arrows")
                        .map(EVERYDAY::resolveSibling)
                        .toList());

        assertThat(sums).allMatch(sum -> sum.matches("\\p{XDigit}{16}"));
        assertThat(sums.get(0)).isEqualTo(sums.get(1)).isNotEqualTo(sums.get(2));
        assertThat(sums.get(3)).isEqualTo(sums.get(4));
    }

    /** Each change keeps every buffer's sum, and the last dictionary. */
    @ParameterizedTest
    @CsvSource({"types/replaced.arrows, ab, ba", "types/metadata.arrow, first123second12, second12first123"})
    void theChecksumSeesAReplacedDictionaryAndTheOrderOfValues(
            String name, String text, String changed, @TempDir Path folder) throws IOException {
        Path file = EVERYDAY.resolveSibling(name);
        Path other = Files.writeString(
                folder.resolve("other"), Files.readString(file, ISO_8859_1).replace(text, changed), ISO_8859_1);

        assertThat(outcomes("Arena", List.of(file, other)))
                .doesNotHaveDuplicates()
                .allMatch(outcome -> outcome.matches("\\p{XDigit}{16}"));
    }

    @Test
    void jsonHasALinePerFileAndGoesOnAfterARefusal() throws IOException {
        Cli cli = Cli.run("inspect", "--format", "json", PARQUET, PLAIN);
        List<JsonNode> lines = lines(cli);
        assertThat(cli.exitCode()).isEqualTo(2);
        assertThat(lines).hasSize(2);
        assertThat(lines.get(0).fieldNames()).toIterable().containsExactly("file", "error");
        assertThat(lines.get(1).get("file").asText()).isEqualTo(PLAIN.toString());
        assertThat(lines.get(1).get("rows").asInt()).isEqualTo(1000);
        assertThat(lines.get(1).get("batches").asInt()).isEqualTo(4);
        assertThat(lines.get(1).get("columns").asInt())
                .isEqualTo(lines.get(1).get("schema").size());
    }

    @Test
    void csvHasARowPerFile(@TempDir Path folder) throws IOException {
        Path comma = Files.copy(PLAIN, folder.resolve("a,b.arrow"));
        List<String> lines = Cli.run("inspect", "--format", "csv", comma, PARQUET)
                .out()
                .lines()
                .toList();
        assertThat(lines).hasSize(3);
        assertThat(lines.get(0)).startsWith("file,rows,batches,columns,").endsWith(",error");
        assertThat(lines.get(1)).startsWith("\"" + comma + "\",1000,4,");
        assertThat(lines.get(2)).contains("is a Parquet file");
    }

    @Test
    void aBatchOverTheLimitIsOneLineAndExitOne() {
        Cli cli = Cli.run("inspect", "--allocator", "Mmap:limit=8k", PLAIN);
        assertThat(cli.exitCode()).isEqualTo(1);
        assertThat(cli.err()).hasLineCount(1).contains("does not fit in memory");
    }

    @ParameterizedTest
    @ValueSource(strings = {"src/test/resources/everyday", "src/test/resources/types", "../shared/data/arrow-testing"})
    void everyAllocatorGivesTheSameValuesAndRefusals(String name) throws IOException {
        Path folder = Cli.ROOT.resolve(name);
        assumeTrue(Boolean.getBoolean("test.strict") || Files.exists(folder), folder + " is absent");
        List<Path> files;
        try (Stream<Path> all = Files.walk(folder)) {
            files = all.filter(Files::isRegularFile).toList();
        }
        List<String> expected = outcomes("Netty", files);
        assertThat(expected).hasSameSizeAs(files).anyMatch(outcome -> outcome.matches("\\p{XDigit}{16}"));
        for (String allocator : Quiver.allocators()) {
            assertThat(outcomes(allocator, files)).as(allocator).isEqualTo(expected);
        }
        assertThat(outcomes("Arena:fill=poison:rounding=exact", files)).isEqualTo(expected);
    }

    private static List<String> outcomes(String allocator, List<Path> files) throws IOException {
        Stream<Object> args = Stream.of("inspect", "--format=json", "--allocator", allocator);
        return lines(Cli.run(Stream.concat(args, files.stream()).toArray())).stream()
                .map(line -> line.path("checksum").asText() + line.path("error").asText())
                .toList();
    }

    private static List<JsonNode> lines(Cli cli) throws IOException {
        ObjectMapper mapper = new ObjectMapper();
        List<JsonNode> lines = new ArrayList<>();
        for (String line : cli.out().lines().toList()) {
            lines.add(mapper.readTree(line));
        }
        return lines;
    }
}
