package dev.quiver.bench.study.common;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.bench.measure.Load;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Estimate;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FindingTest {
    private static final Column RATE = Column.higher("x", "Rate", Unit.NUMBER);

    @ParameterizedTest
    @CsvSource({
        "100, 3, SHOWS",
        "39, 3, SHOWS", // The interval still reaches the published 4x.
        "20, 1, SMALLER",
        "14, 9, NOISE",
        "12, NaN, NOISE",
        "5, 1, REVERSED"
    })
    void theVerdictComesFromTheRatio(double mean, double error, Verdict expected) {
        assertThat(fourTimes(RATE, row(mean, error), row(10, 0.4)).verdict()).isEqualTo(expected);
    }

    @Test
    void theRatioCarriesBothErrors() {
        assertThat(fourTimes(RATE, row(100, 3), row(10, 0.4)).measured()).isEqualTo("10.0 ± 0.3x");
    }

    @Test
    void aShorterTimeIsBetter() {
        Finding finding = fourTimes(Column.lower("x", "Time", Unit.NANOS), row(10, 0.4), row(100, 3));
        assertThat(finding).isEqualTo(new Finding("claim", "4x", "10.0 ± 0.3x", Verdict.SHOWS));
    }

    @Test
    void aBusyMachineGetsNoVerdict() {
        Report.Builder report = Report.builder("study", "");
        Finding.conclude(report, new Load(0.5, 0, 0.6), List.of(fourTimes(RATE, row(100, 3), row(10, 0.4))));
        assertThat(Finding.lines(report.build()))
                .singleElement()
                .asString()
                .endsWith("no verdict: the machine was busy.");
    }

    @Test
    void aMissingOrFailedRowIsNotMeasured() {
        for (Row row : List.of(new Row(), row(10, 1).failed("crashed"))) {
            assertThat(fourTimes(RATE, row(100, 3), row)).isEqualTo(Finding.notMeasured("claim", "4x"));
        }
    }

    @Test
    void onlyAShortfallIsPutDownToTooFewCores() {
        int tooMany = Runtime.getRuntime().availableProcessors() + 1;
        Finding smaller = fourTimes(RATE, row(20, 1), row(10, 0.4));
        assertThat(smaller.needing(tooMany).verdict()).isEqualTo(Verdict.NEEDS_CORES);
        assertThat(smaller.needing(1)).isEqualTo(smaller);
        Finding shows = fourTimes(RATE, row(100, 1), row(10, 0.4));
        assertThat(shows.needing(tooMany)).isEqualTo(shows);
    }

    private static Finding fourTimes(Column figure, Row better, Row worse) {
        return Finding.ofRatio("claim", "4x", 4, figure, better, worse);
    }

    private static Row row(double mean, double error) {
        return new Row().put("x", new Estimate(mean, error)).put(Row.FORKS, 3);
    }
}
