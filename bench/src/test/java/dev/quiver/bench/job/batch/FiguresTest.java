package dev.quiver.bench.job.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Outcome;
import dev.quiver.bench.measure.Ranking;
import dev.quiver.bench.measure.Sample;
import dev.quiver.bench.report.Row;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.junit.jupiter.api.Test;

class FiguresTest {
    @Test
    void anAllocatorThatReadsOtherBytesFailsItsRowAndTheRun() throws IOException {
        try (Dataset data = Dataset.generate(Workload.DEFAULT.with(Workload.ROWS, 10L))) {
            List<Row> rows = List.of(
                    outcome(data, "Netty", data.checksum(), 10),
                    outcome(data, "Arena", data.checksum(), 40),
                    outcome(data, "Direct", "bad", 99));
            Ranking.of(rows, Figures.GBPS).putRatios();

            assertThat(rows.get(1).number("ratioToNetty")).isCloseTo(4, within(1e-9));
            assertThat(rows.get(2).failure())
                    .contains("checksum mismatch: got bad where the data give " + data.checksum());
            assertThat(rows.get(2).get("gbps")).isNull();
            assertThat(Figures.exitCode(rows)).isEqualTo(1);
            assertThat(Figures.exitCode(List.of(rows.get(0), new Row().failed("out of memory"))))
                    .isZero();
        }
    }

    @Test
    void theCeilingReusesOneBufferAndDropsThoseItOutgrows() {
        try (BufferAllocator backing = Contender.of("Arena:rounding=exact").open();
                CeilingPool pool = new CeilingPool(backing)) {
            for (long bytes : new long[] {1000, 1000, 900, 1100, 1200, 1000}) {
                pool.allocate(bytes).release();
            }
            assertThat(backing.getAllocatedMemory()).isEqualTo(1200);
        }
    }

    private static Row outcome(Dataset data, String allocator, String checksum, double gbps) {
        Sample sample = new Sample().add(Figures.GIGABITS, gbps).fact(Figures.CHECKSUM, checksum);
        Outcome<String> outcome = new Outcome<>(allocator, List.of(sample), Optional.empty());
        return Figures.of(outcome, data.checksum()).put("allocator", allocator);
    }
}
