package dev.quiver.bench.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.quiver.bench.Cli;
import dev.quiver.bench.Outside;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RenderersTest {
    private static final String NASTY =
            "=1+1</script><img src=x onerror=\"document.title='owned'\">\u001b[2J{{echarts}}\n";

    @TempDir
    Path folder;

    @Test
    void theTableAlignsFiguresAndLetsAReasonRunAcross() throws IOException {
        assertThat(print(Format.TABLE, report("Arena")).lines())
                .containsSequence(
                        "Allocator        Gbps    Held",
                        "---------  ----------  ------",
                        "Arena      81.2 ± 3.0  64 KiB",
                        "Mmap       failed: no memory, \"at all\"");
    }

    @Test
    void csvHasPlainNumbersAndEveryField() throws IOException {
        assertThat(print(Format.CSV, report("Arena")).lines())
                .containsExactly(
                        "allocator,gbps,gbpsError,heldBytes,change,error",
                        "Arena,81.23,3.0,65536,-0.00000010,",
                        "Mmap,,,,,\"no memory, \"\"at all\"\"\"");
    }

    @Test
    void usersTextStaysText() throws IOException {
        Path page = folder.resolve("page.html");
        Html.write(report(NASTY), page);

        assertThat(print(Format.TABLE, report(NASTY)))
                .contains("\\u001b[2J{{echarts}}\\u000a")
                .doesNotContain("\u001b");
        assertThat(print(Format.CSV, report(NASTY))).contains("\n\"'=1+1");
        assertThat(new ObjectMapper()
                        .readTree(print(Format.JSON, report(NASTY)))
                        .at("/results/0/allocator")
                        .asText())
                .isEqualTo(NASTY);
        assertThat(Files.readString(page))
                .contains("=1+1&lt;/script&gt;&lt;img", "{{echarts}}")
                .doesNotContain("<img src=x", "<script src");
        assertThat(Text.shell(List.of("compare", "it's $(here).arrow"))).isEqualTo("compare 'it'\\''s $(here).arrow'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NUMBER | 0 | 0
            NUMBER | 0.012345 | 0.0123
            NUMBER | 99.96 | 100
            NUMBER | 12345.6 | 12,346
            COUNT | 262144.4 | 262,144
            SHARE | 0.664 | 66%
            BYTES | 1610612736 | 1.5 GiB
            NANOS | 27.7 | 27.7 ns
            SECONDS | 0.0125 | 12.5 ms
            """)
    void showsThreeDigits(Unit unit, double value, String shown) {
        assertThat(unit.show(value)).isEqualTo(shown);
    }

    @Test
    @Tag("slow")
    void chromiumDrawsEveryChartOfflineAndRunsNoUsersText() throws Exception {
        Report sweep = Json.read(Cli.SAVED_SWEEP);
        String sweepPage = drawn(sweep);
        String nastyPage = drawn(report(NASTY));

        assertThat(Pattern.compile("<svg").matcher(sweepPage).results())
                .hasSize(sweep.charts().size());
        assertThat(sweepPage)
                .containsPattern("<text[^>]*>L3<")
                .containsPattern("<text[^>]*>fault cliff")
                .contains(sweep.command());
        assertThat(nastyPage).as("an interval").contains("stroke=\"#1f2430\"");
        assertThat(nastyPage)
                .containsPattern("<text[^>]*>=1\\+1&lt;/script")
                .contains("<title>Quiver: =1+1")
                .doesNotContain("<img");
    }

    private String drawn(Report report) throws Exception {
        Path page = folder.resolve("page.html");
        Html.write(report, page);
        return Outside.drawn(page, folder);
    }

    @Test
    void markdownKeepsUsersTextAsTextAndACommandAsCode() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Format.MARKDOWN.print(
                Report.builder("compare", "a_b")
                        .columns(Column.key("name", "Name"), Column.higher("gbps", "Gbps", Unit.NUMBER))
                        .row(new Row().put("name", "x|<b>[y](z)\n*@w`").put("gbps", new Estimate(10, 1)))
                        .conclude("Run:")
                        .conclude("echo '*'")
                        .build(Map.of()),
                new PrintStream(out, true, UTF_8));
        assertThat(out.toString(UTF_8).lines())
                .containsExactly(
                        "### a\\_b",
                        "",
                        "| Name | Gbps |",
                        "|---|--:|",
                        "| x\\|&lt;b&gt;\\[y\\](z)\\\\u000a\\*\\@w\\` | 10.0 ± 1.0 |",
                        "",
                        "Run:",
                        "",
                        "    echo '*'");
    }

    private static Report report(String name) {
        return Report.builder("compare", name)
                .input("file", name)
                .columns(
                        Column.key("allocator", "Allocator"),
                        Column.higher("gbps", "Gbps", Unit.NUMBER),
                        Column.of("heldBytes", "Held", Unit.BYTES))
                .row(new Row()
                        .put("allocator", name)
                        .put("gbps", new Estimate(81.23, 3))
                        .put("heldBytes", 65_536)
                        .put("change", -1e-7))
                .row(new Row().put("allocator", "Mmap").failed("no memory, \"at all\""))
                .chart(Chart.bars(name, "allocator", "gbps").by("allocator"))
                .conclude(name)
                .note(name)
                .build()
                .signed(name, true);
    }

    private static String print(Format format, Report report) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        format.print(report, new PrintStream(bytes, true, UTF_8));
        return bytes.toString(UTF_8);
    }
}
