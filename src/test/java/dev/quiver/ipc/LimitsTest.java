package dev.quiver.ipc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.fixtures.Processes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.util.ValueVectorUtility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads files that claim too much in a JVM with a small heap, which must refuse each and allocate nothing for it. */
class LimitsTest {
    private static final int HEAP_MIB = 32;
    private static final int MIB = 1 << 20;

    private interface Recipe {
        void write(Forged file) throws IOException;
    }

    @TempDir
    Path folder;

    private final Map<String, String> expected = new LinkedHashMap<>();

    @Test
    void limitsHoldUnderASmallHeap() throws Exception {
        expect("is truncated.* peak 0", file -> file.prefix(Integer.MAX_VALUE).zeros(100));
        expect(
                "over the limit of 64 MiB.* peak 0",
                file -> file.prefix(64 * MIB + 8).zeros(65 * MIB));
        expect(
                "more than the Java heap holds.* peak 0",
                file -> file.prefix(60 * MIB).zeros(60 * MIB));
        expect("read, peak 0", file -> file.wideSchema(10_000));
        expect("schema that is more than the Java heap holds.* peak 0", file -> file.wideSchema(200_000));
        expect("describes more than its metadata hold.* peak 0", file -> file.schema(1, 1_000_000));
        expect("read, peak 0", file -> file.schema(64, 1));
        expect("column 'n' deeper than the limit of 64.* peak 0", file -> file.schema(65, 1));
        expect("deeper than the limit of 64.* peak 0", file -> file.schema(100_000, 1));
        expect("describes more than its metadata hold.* peak 0", file -> file.schema(60, 2));
        expect("is truncated.* peak 0", file -> longs(file, 1, 8, 1L << 40));
        expect("is truncated.* peak 0", file -> longs(file, 1, 8, Long.MAX_VALUE));
        expect("lies outside its batch.* peak 0", file -> longs(file, 1, 1L << 30, 8));
        expect("over Arrow Java's limit.* peak 0", file -> longs(file, 1L << 31, 8, 8));
        expect("column 'n' needs 17179869176 bytes.* peak 8", file -> longs(file, Integer.MAX_VALUE, 8, 8));
        expect(
                "claim to decompress to 1073741824.* peak 64",
                file -> claim(file, CompressionType.LZ4_FRAME, 64, 1L << 30));
        expect("claim to decompress to 1073741824.* peak 64", file -> claim(file, CompressionType.ZSTD, 64, 1L << 30));
        expect(
                "over the limit of 8 GiB.* peak 1048576",
                file -> claim(file, CompressionType.ZSTD, MIB, (8L << 30) + 1));
        byte[] zeros = lz4Zeros(2 * HEAP_MIB);
        expect("read, peak \\d+", file -> lz4(file, zeros, 2 * HEAP_MIB * MIB));
        expect("reaches outside its stated length.* peak \\d{6}", file -> lz4(file, zeros, 800));

        expect("ZSTD, whose native library does not load.* peak 64", file -> claim(file, CompressionType.ZSTD, 64, 8));

        String output = Processes.output(Processes.java(
                "-Xmx" + HEAP_MIB + "m",
                "-XX:MaxDirectMemorySize=256m",
                "-DZstdTempFolder=" + folder.resolve("absent"),
                Processes.ARROW_FLAGS,
                "-Darrow.allocation.manager.type=Unsafe",
                "-cp",
                Processes.CLASS_PATH,
                LimitsTest.class.getName(),
                expected.keySet()));
        expected.forEach((file, pattern) -> assertThat(output.lines().filter(line -> line.startsWith(file)))
                .hasSize(2)
                .allSatisfy(line -> assertThat(line).containsPattern(pattern + "$")));
    }

    public static void main(String[] files) throws IOException {
        for (String file : files) {
            for (Mode mode : List.of(Mode.OPEN, Mode.MAP)) {
                try (RootAllocator allocator = new RootAllocator()) {
                    String outcome = file + " was read";
                    try (IndexedReader reader = mode.open(Path.of(file), allocator)) {
                        while (reader.loadNextBatch()) {
                            reader.getVectorSchemaRoot().getFieldVectors().forEach(ValueVectorUtility::validate);
                        }
                    } catch (ArrowFormatException e) {
                        outcome = e.getMessage();
                    }
                    System.out.println(outcome + ", peak " + allocator.getPeakMemoryAllocation());
                }
            }
        }
    }

    private void expect(String pattern, Recipe recipe) throws IOException {
        Path path = folder.resolve(expected.size() + ".arrows");
        try (Forged file = new Forged(path)) {
            recipe.write(file);
        }
        expected.put(path.toString(), pattern);
    }

    private static void longs(Forged file, long rows, long dataBytes, long bodyBytes) throws IOException {
        file.schema(0, 0).batch(rows, dataBytes, bodyBytes, Forged.UNCOMPRESSED).zeros(8);
    }

    private static void claim(Forged file, byte codec, int storedBytes, long claimedBytes) throws IOException {
        file.schema(0, 0)
                .batch(1, storedBytes, storedBytes, codec)
                .number(claimedBytes)
                .zeros(storedBytes - 8);
    }

    private static void lz4(Forged file, byte[] frame, int claimedBytes) throws IOException {
        file.schema(0, 0)
                .batch(claimedBytes / 8, frame.length + 8, frame.length + 8, CompressionType.LZ4_FRAME)
                .number(claimedBytes)
                .bytes(ByteBuffer.wrap(frame));
    }

    private static byte[] lz4Zeros(int mebibytes) throws IOException {
        ByteArrayOutputStream frame = new ByteArrayOutputStream();
        try (LZ4FrameOutputStream out = new LZ4FrameOutputStream(frame)) {
            for (int i = 0; i < mebibytes; i++) {
                out.write(new byte[MIB]);
            }
        }
        return frame.toByteArray();
    }
}
