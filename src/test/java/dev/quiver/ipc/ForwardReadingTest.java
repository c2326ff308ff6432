package dev.quiver.ipc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.quiver.fixtures.Processes;
import java.io.ByteArrayInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is particular to input that can be read only once. Values and refusals are checked with the other modes. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ForwardReadingTest {
    private static final int MIB = 1 << 20;

    @TempDir
    Path folder;

    @AutoClose
    private final RootAllocator allocator = new RootAllocator();

    @ParameterizedTest
    @ValueSource(strings = {"everyday/plain.arrows", "types/replaced.arrows", "types/legacy.arrows"})
    void noByteIsAskedForPastTheMessage(String name) throws IOException {
        byte[] bytes = Files.readAllBytes(Samples.path(name));
        List<Long> ends = new ArrayList<>();
        try (ArrowReader stock = new ArrowStreamReader(new ByteArrayInputStream(bytes), allocator)) {
            stock.getVectorSchemaRoot();
            do {
                ends.add(stock.bytesRead());
            } while (stock.loadNextBatch());
        }
        for (boolean ours : new boolean[] {true, false}) {
            Trickle in = new Trickle(bytes);
            in.sentUpTo(ends.get(0));
            try (ArrowReader reader = ours
                    ? ArrowFiles.open(in, allocator)
                    : new ArrowStreamReader(FastChannels.newChannel(in), allocator)) {
                reader.getVectorSchemaRoot();
                for (long end : ends.subList(1, ends.size())) {
                    in.sentUpTo(end);
                    assertThat(reader.loadNextBatch()).isTrue();
                    assertThat(in.position()).isEqualTo(end);
                }
                in.sentUpTo(bytes.length);
                assertThat(reader.loadNextBatch()).isFalse();
            }
            assertThat(in.closed).isTrue();
        }
    }

    @Test
    void streamsThatFollowEachOtherAreReadInTurn() throws IOException {
        Path one = Samples.path("types/replaced.arrows");
        Path twice = Files.write(folder.resolve("twice"), Files.readAllBytes(one));
        Files.write(twice, Files.readAllBytes(one), StandardOpenOption.APPEND);
        try (InputStream in = new FileInputStream(twice.toFile())) {
            for (int turn = 0; turn < 2; turn++) {
                IndexedReader reader = ArrowFiles.open(in, allocator);
                assertThat(new Values(reader).batches()).isEqualTo(Mode.OPEN.read(one));
                assertThat(reader.loadNextBatch()).isFalse();
                reader.close(false);
            }
            assertThat(in.read()).isEqualTo(-1);
        }
    }

    @Test
    void batchesCanBeSkippedButNotLoadedAgain() throws IOException {
        Path file = Samples.path("everyday/dict_deltas.arrows");
        try (IndexedReader reader = Mode.STREAM.open(file, allocator)) {
            assertThatThrownBy(reader::batchCount).hasMessageContaining("cannot be counted before its end");
            reader.loadBatch(2);
            assertThat(new Values(reader).rows()).isEqualTo(Mode.OPEN.read(file).get(2));
            assertThatThrownBy(() -> reader.loadBatch(2)).hasMessageContaining("batch 2 has passed");
            assertThat(reader.loadNextBatch()).isFalse();
            assertThat(reader.batchCount()).isEqualTo(3);
        }
    }

    @Test
    void aBatchThatDidNotFitCanBeSkippedAndIsNeverDroppedSilently() throws IOException {
        Path file = Samples.path("everyday/plain.arrows");
        try (IndexedReader reader = Mode.STREAM.open(file, allocator)) {
            allocator.setLimit(0);
            assertThatThrownBy(reader::loadNextBatch).isInstanceOf(OutOfMemoryException.class);
            allocator.setLimit(Long.MAX_VALUE);
            assertThatThrownBy(reader::loadNextBatch).hasMessageContaining("batch 0 has passed");
            reader.loadBatch(1);
            assertThat(new Values(reader).rows()).isEqualTo(Mode.OPEN.read(file).get(1));
        }
    }

    @Test
    void aLostDictionaryIsFinal() throws IOException {
        try (IndexedReader reader = Mode.STREAM.open(Samples.path("everyday/dict_deltas.arrows"), allocator)) {
            allocator.setLimit(0);
            assertThatThrownBy(reader::loadNextBatch).isInstanceOf(OutOfMemoryException.class);
            allocator.setLimit(Long.MAX_VALUE);
            assertThatThrownBy(reader::loadNextBatch).hasMessageContaining("cannot go on");
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1L << 30, 1L << 40, Long.MAX_VALUE})
    void aBodyTakesMemoryOnlyAsItArrives(long claimed) throws IOException {
        for (int delivered : new int[] {100, 3 * MIB}) {
            Path file = folder.resolve(delivered + ".arrows");
            try (Forged stream = new Forged(file)) {
                stream.schema(0, 0).batch(1, 8, claimed, Forged.UNCOMPRESSED).zeros(delivered);
            }
            assertThatThrownBy(() -> Mode.STREAM.read(file, Math.max(MIB, 5L * delivered)))
                    .isInstanceOf(ArrowFormatException.class)
                    .hasMessageContaining("is truncated: it ends at byte " + Files.size(file));
        }
    }

    @Test
    void metadataTakeHeapOnlyAsTheyArrive() throws IOException {
        Path file = folder.resolve("metadata.arrows");
        try (Forged stream = new Forged(file)) {
            stream.prefix(60 * MIB).zeros(200_000);
        }
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        assertThatThrownBy(() -> Mode.STREAM.read(file)).hasMessageContaining("is truncated");
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(30 * MIB);
    }

    @Test
    void largeMetadataAndBodiesArriveWhole() throws IOException {
        Path wide = folder.resolve("wide.arrows");
        Path large = folder.resolve("large.arrows");
        try (Forged first = new Forged(wide);
                Forged second = new Forged(large)) {
            first.wideSchema(5000);
            second.schema(0, 0)
                    .batch(MIB, 8 * MIB, 8 * MIB, Forged.UNCOMPRESSED)
                    .number(7)
                    .zeros(8 * MIB - 16)
                    .number(9);
        }
        try (IndexedReader reader = Mode.STREAM.open(wide, allocator)) {
            assertThat(reader.getVectorSchemaRoot().getVector(4999).getName()).isEqualTo("n4999");
        }
        try (IndexedReader reader = Mode.STREAM.open(large, allocator)) {
            reader.loadNextBatch();
            BigIntVector longs = (BigIntVector) reader.getVectorSchemaRoot().getVector(0);
            assertThat(List.of(longs.get(0), longs.get(MIB - 1))).containsExactly(7L, 9L);
            assertThat(allocator.getPeakMemoryAllocation()).isEqualTo(10 * MIB);
        }
    }

    @Test
    void aLargeBodyNeedsAQuarterMoreWhateverArrowRounds() throws IOException {
        Path file = folder.resolve("large.arrows");
        try (Forged stream = new Forged(file)) {
            stream.schema(0, 0).batch(1, 8, 17 * MIB, Forged.UNCOMPRESSED).zeros(17 * MIB);
        }

        assertThat(Mode.STREAM.read(file, 17 * MIB * 5 / 4)).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"everyday/plain.arrows", "everyday/pandas_lz4.feather"})
    @EnabledOnOs(OS.LINUX)
    void aNamedPipeIsReadByEveryCall(String name) throws Exception {
        Path pipe = folder.resolve("pipe");
        Processes.output(Processes.command("mkfifo", pipe));
        for (int call = 0; call < 4; call++) {
            FutureTask<Path> writer = new FutureTask<>(() -> Files.write(pipe, Files.readAllBytes(Samples.path(name))));
            new Thread(writer).start();
            try (IndexedReader reader = switch (call) {
                case 0 -> ArrowFiles.open(pipe, allocator);
                case 1 -> ArrowFiles.map(pipe, allocator);
                case 2 -> ArrowFiles.open(FileChannel.open(pipe), allocator);
                default -> ArrowFiles.open(Files.newInputStream(pipe), allocator);
            }) {
                assertThat(new Values(reader).batches()).isEqualTo(Mode.OPEN.read(Samples.path(name)));
                writer.get();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"everyday/table.csv", "everyday/truncated.arrow", "everyday/empty.arrow"})
    void aRefusedStreamIsClosed(String name) throws IOException {
        Trickle in = new Trickle(Files.readAllBytes(Samples.path(name)));
        assertThatThrownBy(() -> ArrowFiles.open(in, allocator)).isInstanceOf(ArrowFormatException.class);
        assertThat(in.closed).isTrue();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void theCopyOfAFileGivesAnyBatchAndGoesWithTheReaderOrItsFailure() throws IOException {
        Path file = Samples.path("everyday/plain.arrow");
        try (IndexedReader reader = Mode.STREAM.open(file, allocator)) {
            reader.loadBatch(reader.batchCount() - 1);
            reader.loadBatch(0);
            assertThat(openCopies()).hasSize(1).allMatch(target -> target.endsWith("(deleted)"));
        }
        Trickle callers = new Trickle(Files.readAllBytes(file));
        ArrowFiles.open(callers, allocator).close(false);
        assertThat(openCopies()).isEmpty();
        assertThat(callers.closed).isFalse();
        InputStream closed = Files.newInputStream(file);
        closed.close();
        InputStream failing = new SequenceInputStream(Files.newInputStream(file), closed);
        assertThatThrownBy(() -> ArrowFiles.open(failing, allocator)).isInstanceOf(IOException.class);
        assertThat(openCopies()).isEmpty();
    }

    private static List<String> openCopies() throws IOException {
        List<String> targets = new ArrayList<>();
        try (var descriptors = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
            for (Path descriptor : descriptors) {
                try {
                    targets.add(Files.readSymbolicLink(descriptor).toString());
                } catch (NoSuchFileException e) {
                    // Another thread has closed it since.
                }
            }
        }
        return targets.stream()
                .filter(target -> target.matches(".*/quiver\\d+\\.arrow.*"))
                .toList();
    }

    @Test
    void aChannelThatWouldSpinIsRefused() throws IOException {
        Pipe pipe = Pipe.open();
        pipe.sink().close();
        pipe.source().configureBlocking(false);
        assertThatThrownBy(() -> ArrowFiles.open(pipe.source(), allocator)).hasMessageContaining("non-blocking");
        assertThat(pipe.source().isOpen()).isFalse();
    }
}
