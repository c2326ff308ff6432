package dev.quiver.bench.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.quiver.bench.report.Row;
import dev.quiver.bench.runner.Contender;
import dev.quiver.bench.runner.Job;
import dev.quiver.bench.runner.Outcome;
import dev.quiver.bench.runner.Sample;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.junit.jupiter.api.Test;

class ReadingTest {
    @Test
    void anAllocatorThatReadsOtherBytesFailsItsRowAndTheRun() throws IOException {
        try (Dataset data = Dataset.generate(Workload.DEFAULT.with("rows", "10"))) {
            List<Row> rows = Reading.rows(List.of(
                    outcome(data, "Netty", data.checksum(), 10),
                    outcome(data, "Arena", data.checksum(), 40),
                    outcome(data, "Direct", "bad", 99)));

            assertThat(rows.get(1).number("ratioToNetty")).isCloseTo(4, within(1e-9));
            assertThat(rows.get(2).failure())
                    .contains("checksum mismatch: read bad where the data give " + data.checksum());
            assertThat(rows.get(2).get("gbps")).isNull();
            assertThat(Reading.exitCode(rows)).isEqualTo(1);
            assertThat(Reading.exitCode(List.of(rows.get(0), new Row().failed("out of memory"))))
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

    private static Outcome<Job> outcome(Dataset data, String allocator, String checksum, double gbps)
            throws IOException {
        Sample sample = new Sample().add(ReadBenchmark.GIGABITS, gbps).fact(ReadBenchmark.CHECKSUM, checksum);
        return new Outcome<>(Reading.job(data, Workload.DEFAULT, allocator), List.of(sample), Optional.empty());
    }
}
