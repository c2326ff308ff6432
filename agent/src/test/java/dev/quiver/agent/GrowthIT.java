package dev.quiver.agent;

import static dev.quiver.agent.Jvm.AGENT;
import static dev.quiver.agent.Jvm.TYPE;
import static dev.quiver.agent.Jvm.join;
import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.fixtures.Processes;
import dev.quiver.tracing.internal.file.TraceReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Unchanged programs whose vectors grow. */
@EnabledOnOs(OS.LINUX)
class GrowthIT {
    private static final String OF_EVERY_ARROW = "BIGINT BIT DECIMAL256 LARGELIST LARGEVARBINARY LIST VARCHAR";
    private static final String VIEWS = "LARGELISTVIEW LISTVIEW VIEWVARBINARY";
    private static final String SEEDS = "4";

    private static String stock;

    @TempDir
    Path folder;

    @BeforeAll
    static void runOnStock() throws Exception {
        stock = onStock(Jars.libraries());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {"Arena; true", "Arena:trace=leaks,profile; true", "Arena:trace=record; false", "Guard; false"})
    void aProgramCannotTell(String allocator, boolean inPlace) throws Exception {
        Jvm jvm = run(Jars.libraries(), allocator, "program.Growers", SEEDS);

        assertThat(jvm.out()).isEqualTo(stock);
        assertThat(grownInPlace(jvm))
                .containsExactlyInAnyOrder(inPlace ? (OF_EVERY_ARROW + " " + VIEWS).split(" ") : new String[0]);
        assertThat(jvm.err()).doesNotContain("still open", "cannot be used");
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {"15.0.2", "18.3.0", "19.0.0"})
    void norOnOtherReleases(String arrow) throws Exception {
        List<Path> jars = Releases.classPath(arrow, "arrow-c-data", "arrow-memory-netty");
        Jvm jvm = run(jars, "Arena", "program.Growers", SEEDS);

        assertThat(jvm.out()).isEqualTo(onStock(jars));
        assertThat(grownInPlace(jvm))
                .contains((arrow.startsWith("15") ? OF_EVERY_ARROW : OF_EVERY_ARROW + " " + VIEWS).split(" "));
    }

    /** Of the newest release that has published them. The flags are those of Arrow's build. */
    @Tag("slow")
    @Test
    void arrowsOwnTestsEndAsOnStock() throws Exception {
        List<Path> jars = Releases.classPath(
                "19.0.0",
                "org.apache.arrow:arrow-vector:19.0.0:tests",
                "arrow-vector",
                "arrow-memory-netty",
                "org.hamcrest:hamcrest:3.0");
        String[] program = {
            "-ea",
            "-Darrow.vector.max_allocation_bytes=1048576",
            "program.ArrowsTests",
            jars.get(1).toString()
        };
        jars.addAll(Jars.named("junit-", "opentest4j-", "assertj-"));

        List<String> onStock = endings(Jvm.stock(jars, program));

        assertThat(onStock).filteredOn(line -> line.contains("SUCCESSFUL")).hasSizeGreaterThan(1000);
        assertThat(endings(run(jars, "Arena", program))).isEqualTo(onStock);
    }

    @ParameterizedTest
    @CsvSource({"Arena, true", "Arena:grow=off, false", "Direct, false"})
    void aVectorKeepsItsAddress(String allocator, boolean keeps) throws Exception {
        String out = run(Jars.libraries(), allocator, "program.Texts", "32768")
                .printed("32768 rows right")
                .out();

        assertThat(out.contains("at 1 addresses")).isEqualTo(keeps);
    }

    @Test
    void soDoesOneOfARelocatedArrow() throws Exception {
        List<Path> jars = Jars.named("arrow-", "slf4j-", "netty-buffer-", "netty-common-");
        List<Path> program = new ArrayList<>(Jars.named("flatbuffers-", "jackson-", "commons-codec-"));
        program.add(Jars.fat(folder.resolve("app.jar"), jars, Map.of("org.apache.arrow", "shaded.arrow")));

        run(program, "Arena", "program.Texts", "4096").printed("4096 rows right, at 1 addresses");
    }

    @Test
    void aVectorCanGrowToMoreThanACopyWouldFitAndIsWholeWhenRefused() throws Exception {
        run(Jars.libraries(), "Arena:limit=40m", "program.Texts", "100000").printed("refused", "32768 rows right");
    }

    @Test
    void aBodyThatItDoesNotKnowIsLeftAlone() throws Exception {
        String name = "org.apache.arrow.vector.BaseVariableWidthVector";
        List<Path> jars = Jars.libraries();
        jars.add(
                0,
                Jars.write(
                        folder.resolve("later.jar"),
                        Map.of(name.replace('.', '/') + ".class", Jars.withAnotherBody(name, "reallocDataBuffer"))));

        Jvm jvm = run(jars, "Arena", "program.Texts", "4096").printed("4096 rows right");

        assertThat(jvm.out()).doesNotContain("at 1 addresses");
        assertThat(jvm.err()).contains("growth in place cannot be used");
    }

    @Test
    void underALimitOnAddressesVectorsAreCopied() throws Exception {
        Jvm jvm = Jvm.of(List.of(
                "sh",
                "-c",
                "ulimit -v 16000000 && exec \"$@\"",
                "sh",
                Processes.tool("java"),
                "-Xmx256m",
                AGENT,
                TYPE + "Arena",
                "-cp",
                join(Jars.libraries()),
                "program.Texts",
                "4096"));

        assertThat(jvm.printed("4096 rows right").out()).doesNotContain("at 1 addresses");
    }

    @Test
    void vectorsThatStayUnwrittenTakeNoMemory() throws Exception {
        run(Jars.libraries(), "Arena:limit=none", "program.Texts", "sparse").printed("resident: true");
    }

    @Test
    void addressesAndMappingsAreBounded() throws Exception {
        run(Jars.libraries(), "Arena:limit=none", "program.Texts", "many").printed("mappings: true", "addresses: true");
    }

    @ParameterizedTest
    @CsvSource({"true, false", "false, true"})
    void theProfileNamesOnlyDoublingsThatCopy(boolean grow, boolean named) throws Exception {
        Jvm jvm = run(Jars.libraries(), "Arena:trace=profile:grow=" + grow, "program.Texts", "8192");

        assertThat(jvm.err().contains("has doubled a vector")).as(jvm.err()).isEqualTo(named);
    }

    @Test
    void aRecordingOnStocksManagerHasWhatThePoolWouldBeTold() throws Exception {
        run(Jars.libraries(), "Netty:trace=record", "program.Texts", "256");

        List<String> told = new ArrayList<>();
        try (Stream<Path> files = Files.list(folder);
                TraceReader trace = TraceReader.open(files.findFirst().orElseThrow())) {
            while (trace.next()) {
                if (trace.hint() != null && trace.hint().isSparse()) {
                    told.add(trace.sizeBytes() / 1024 + (trace.replacedSlot() < 0 ? " new" : " grown"));
                }
            }
        }
        assertThat(told).endsWith("64 grown", "128 grown", "256 grown");
    }

    private Jvm run(List<Path> jars, String allocator, String... program) throws Exception {
        List<String> args =
                new ArrayList<>(List.of(AGENT, TYPE + allocator, "-Dquiver.trace.dir=" + folder, "-cp", join(jars)));
        args.addAll(List.of(program));
        return Jvm.run(args.toArray(String[]::new)).printed("");
    }

    private static String onStock(List<Path> jars) throws Exception {
        return Jvm.stock(jars, "program.Growers", SEEDS)
                .printed("OutOfMemoryException", "held", "failed")
                .out();
    }

    private static List<String> endings(Jvm jvm) {
        return jvm.out()
                .lines()
                .filter(line -> line.startsWith("ended "))
                .sorted()
                .toList();
    }

    private static List<String> grownInPlace(Jvm jvm) {
        return Pattern.compile("[A-Z]\\w+")
                .matcher(jvm.err().replaceAll("(?s).*in place: \\[(.*?)].*", "$1"))
                .results()
                .map(MatchResult::group)
                .toList();
    }
}
