package dev.quiver.bench.job.data;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.bench.measure.Knob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkloadTest {
    private static final long GIB = 1L << 30;

    @Test
    void theDefaultIsThreeBatchesOf100MibOfBinaries() {
        Workload workload = Workload.DEFAULT;

        assertThat(workload.valueBytes()).isEqualTo(1024);
        assertThat(workload.shape(1024, Long.MAX_VALUE, 16 * GIB)).isEqualTo(new Shape(307_200, 102_400, 1024));
    }

    @Test
    void theDefaultShrinksWhereMemoryIsShortButAGivenSizeDoesNot() {
        assertThat(Workload.DEFAULT.shape(1024, Long.MAX_VALUE, GIB / 2).batchBytes())
                .isEqualTo(32 << 20);
        assertThat(Typed.workload("threads", "4")
                        .shape(1024, Long.MAX_VALUE, GIB)
                        .batchBytes())
                .isEqualTo(16 << 20);
        assertThat(Typed.workload("batch-size", "100 MB")
                        .shape(1024, Long.MAX_VALUE, GIB / 2)
                        .batchBytes())
                .isEqualTo(100 << 20);
    }

    @Test
    void aFileThatIsLargeForTheMemoryIsReadFromDisk() {
        assertThat(Workload.DEFAULT.source(GIB, 8 * GIB)).isEqualTo(Source.OFF_HEAP);
        assertThat(Workload.DEFAULT.source(3 * GIB, 8 * GIB)).isEqualTo(Source.FILE);
        assertThat(Workload.DEFAULT.source(30 * GIB, 8 * GIB)).isEqualTo(Source.FILE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rows | 100,000 | 100000
            rows | 1_000 | 1000
            source | OffHeap | off-heap
            gc | ZGC | z
            type | INT | int
            cpus | 0-3, 8 | 0-3,8
            binary-size | 4 KiB | 4096
            """)
    void readsValuesAsPeopleTypeThem(String knob, String typed, String meant) {
        assertThat(Knob.text(Typed.knob(knob).parse(typed))).isEqualTo(meant);
    }

    @ParameterizedTest
    @CsvSource({"none,0", "one,1", "5%,50", "0.25,250", "100%,1000"})
    void countsNulls(String typed, int nulls) {
        assertThat(Typed.workload("nulls", typed).nullsIn(1000)).isEqualTo(nulls);
    }

    @Test
    void turnsTheJvmKnobsIntoFlagsAndALauncher() {
        Workload workload =
                Typed.workload("gc", "parallel", "jvm-flags", "-Xmx1g  -Dname=a b", "cpus", "0", "numa-node", "1");

        assertThat(workload.jvmFlags()).containsExactly("-XX:+UseParallelGC", "-Xmx1g", "-Dname=a b");
        assertThat(workload.launcher())
                .containsExactly("numactl", "--cpunodebind=1", "--membind=1", "taskset", "-c", "0");
    }
}
