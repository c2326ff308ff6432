package dev.quiver.bench.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.quiver.bench.Cli;
import dev.quiver.bench.Outside;
import dev.quiver.bench.job.batch.BatchJob;
import dev.quiver.bench.job.batch.Input;
import dev.quiver.bench.job.batch.JobSetup;
import dev.quiver.bench.job.batch.Passes;
import dev.quiver.bench.job.data.Codec;
import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.job.data.Deserializer;
import dev.quiver.bench.job.data.Typed;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.report.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each job in this JVM, on the built-in data and on files as users have them. */
class JobsTest {
    private static final Workload MIXED =
            Typed.workload("type", "mixed", "rows", "3001", "rows-per-batch", "1000", "nulls", "10%");

    @ParameterizedTest
    @MethodSource("jobsAndCodecs")
    void everyAllocatorGivesTheChecksumThatIsDue(BatchJob job, Codec codec) throws IOException {
        Workload workload = MIXED.with(Workload.CODEC, codec);
        try (Dataset data = Dataset.generate(job.readsStoredData() ? workload : MIXED)) {
            Input input = job.prepare(data, workload);

            for (String allocator : List.of("Unsafe", "Arena:fill=poison")) {
                assertThat(checksum(job, input, allocator)).isEqualTo(input.checksum());
            }
            if (!job.name.equals("build")) {
                assertThat(input.checksum()).isEqualTo(Dataset.generate(MIXED).checksum());
            }
        }
    }

    static Stream<Arguments> jobsAndCodecs() {
        return inThisJvm()
                .flatMap(job -> Stream.of(Codec.values())
                        .filter(codec -> codec == Codec.NONE || job.knobs.contains(Workload.CODEC))
                        .map(codec -> Arguments.of(job, codec)));
    }

    @ParameterizedTest
    @MethodSource("dev.quiver.bench.job.data.DatasetTest#soundFiles")
    void aSoundFileIsDoneRightlyOrRefusedByName(Path file) throws IOException {
        Dataset original = Dataset.of(file);
        for (BatchJob job :
                original.isEmpty() ? List.of(Jobs.READ) : inThisJvm().toList()) {
            try (Dataset data = job.readsStoredData() ? original : original.copy(Workload.DEFAULT)) {
                Input input = job.prepare(data, Workload.DEFAULT);

                assertThat(checksum(job, input, "Arena:fill=poison"))
                        .as(job.name)
                        .isEqualTo(input.checksum());
                if (job.readsStoredData()) {
                    assertThat(input.checksum()).as(job.name).isEqualTo(original.checksum());
                }
            } catch (BadInputException e) {
                assertThat(job.readsStoredData() || file.toString().contains("everyday"))
                        .as(e.getMessage())
                        .isFalse();
                assertThat(e).hasMessageContaining(file.toString());
            }
        }
    }

    @Test
    void arrowsReaderIsTheDefaultAndOursStandsInWhereThatLosesValues() throws IOException {
        Input plain = Jobs.READ.prepare(Dataset.of(Outside.data("everyday/plain.arrow")), Workload.DEFAULT);
        Dataset deltas = Dataset.of(Outside.data("everyday/dict_deltas.arrow"));
        Input standIn = Jobs.READ.prepare(deltas, Workload.DEFAULT);

        assertThat(plain.workload().deserializer()).isEqualTo(Deserializer.ARROW);
        assertThat(plain.notes()).isEmpty();
        assertThat(standIn.workload().deserializer()).isEqualTo(Deserializer.QUIVER);
        assertThat(standIn.notes())
                .singleElement()
                .asString()
                .contains("Arrow's own reader cannot read", "ArrowFiles.open");
        assertThatThrownBy(() -> Jobs.READ.prepare(deltas, Typed.workload("deserializer", "arrow")))
                .isInstanceOf(BadInputException.class)
                .hasMessageEndingWith("Use --deserializer quiver.");
    }

    @Test
    void theCodecOfAFileIsFoundAndLinkedBlocksAreExplained() throws IOException {
        Input zstd = Jobs.READ.prepare(Dataset.of(Outside.data("everyday/zstd.feather")), Workload.DEFAULT);
        Input linked = Jobs.READ.prepare(
                Dataset.of(Cli.ROOT.resolve("src/test/resources/types/linked_blocks_lz4.arrow")), Workload.DEFAULT);

        assertThat(zstd.workload().codec()).isEqualTo(Codec.ZSTD);
        assertThat(linked.workload().codec()).isEqualTo(Codec.LZ4);
        assertThat(linked.notes()).singleElement().asString().contains("linked LZ4 blocks");
    }

    @Test
    void theMixedTableHasAboutTheSizeAskedForAndCompresses() throws IOException {
        Workload workload = Typed.workload("type", "mixed", "batch-size", "1m", "rows", "20000");
        try (Dataset plain = Dataset.generate(workload);
                Dataset packed = Dataset.generate(workload.with(Workload.CODEC, Codec.ZSTD))) {
            assertThat(plain.columns()).isEqualTo(5);
            assertThat((double) plain.largestBatchBytes()).isCloseTo(1 << 20, within(20_000.0));
            assertThat(Files.size(packed.file())).isLessThan(Files.size(plain.file()) / 2);
        }
    }

    /** Flight starts a server with the JVM's own flags, so it is tried from the command line. */
    private static Stream<BatchJob> inThisJvm() {
        return Jobs.ALL.stream().filter(job -> !job.name.equals("flight"));
    }

    private static String checksum(BatchJob job, Input input, String allocator) throws IOException {
        return Passes.checksum(
                job, new JobSetup(input.data().file(), input.mostBatches(), Contender.of(allocator), input.workload()));
    }
}
