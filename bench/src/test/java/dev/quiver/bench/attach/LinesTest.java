package dev.quiver.bench.attach;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LinesTest {
    @ParameterizedTest
    @CsvSource({
        "100, 50, 100, 2, true, true",
        "100, 0, 100, 2, true,",
        "100, 100, 100, 2, true,",
        "100, 0, 100, 2, false, false",
        "100, 0, 100, 50, true, false",
        "100, 0, 100000, 1, true, false"
    })
    void aLineWithFewSamplesIsNotSaidNotToGrow(
            long live, long early, long allocated, long samples, boolean estimated, Boolean growing) {
        assertThat(new Lines.Figures(live, early, allocated, 0, samples, estimated).growing())
                .isEqualTo(growing);
    }

    @Test
    void aLongFrameLosesItsPackageAndThenWhatItCalled() {
        assertThat(
                        Lines.label(
                                "app//org.apache.iceberg.arrow.vectorized.Reader.read(Reader.java:42) in BaseFixedWidthVector.allocateBytes"))
                .isEqualTo("Reader.read(Reader.java:42)");
    }
}
