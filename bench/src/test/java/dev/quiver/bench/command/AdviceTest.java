package dev.quiver.bench.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Ranking;
import dev.quiver.bench.report.Estimate;
import dev.quiver.bench.report.Row;
import java.util.List;
import org.junit.jupiter.api.Test;

class AdviceTest {
    @Test
    void recommendsAClearWinnerWithItsSettings() {
        assertThat(lines(row("Netty", 10, 1), row("Arena:pages=small", 50, 2)))
                .containsExactly(
                        "Recommendation: Arena:pages=small, 5.00x as fast as stock Netty.",
                        "Settings: java -javaagent:quiver-agent.jar -Darrow.allocation.manager.type=Arena -Dquiver.pages=small ...");
    }

    @Test
    void namesNoWinnerWhereIntervalsOverlap() {
        assertThat(lines(row("Netty", 10, 3), row("Arena", 14, 2)))
                .singleElement()
                .asString()
                .startsWith("No real difference");
        assertThat(lines(row("Netty", 10, 1), row("Arena", 48, 2), row("Direct", 50, 2))
                        .get(1))
                .contains("no single winner: Direct");
    }

    @Test
    void doesNotPreferArenaWhereItIsBehind() {
        assertThat(lines(row("Netty", 10, 1), row("Arena", 30, 2), row("NettyTuned", 50, 2)))
                .containsExactly(
                        "Recommendation: NettyTuned, 5.00x as fast as stock Netty.",
                        "Settings: java -javaagent:quiver-agent.jar -Darrow.allocation.manager.type=Netty "
                                + String.join(" ", Contender.of("NettyTuned").jvmFlags()) + " ...");
        assertThat(lines(row("Netty", 50, 1), row("Arena", 30, 2)))
                .singleElement()
                .asString()
                .contains("keep stock Netty");
    }

    @Test
    void aLoneForkNeedsAWideGap() {
        assertThat(lines(row("Netty", 10, 0.1).put("forks", 1), row("Arena", 12, 0.1))
                        .get(0))
                .startsWith("No real difference");
        assertThat(lines(row("Netty", 10, 0.1).put("forks", 1), row("Arena", 14, 0.1))
                        .get(0))
                .startsWith("Recommendation: Arena");
    }

    @Test
    void failedRowsAreNotRanked() {
        assertThat(lines(row("Netty", 10, 1), row("Arena", 50, 1).failed("broke"))
                        .get(0))
                .startsWith("No recommendation");
    }

    private static List<String> lines(Row... rows) {
        return Advice.lines(Ranking.of(List.of(rows), Figures.GBPS));
    }

    private static Row row(String allocator, double gbps, double error) {
        return new Row()
                .put("allocator", allocator)
                .put("gbps", new Estimate(gbps, error))
                .put("forks", 4);
    }
}
