package dev.quiver.internal.lz4;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.nio.BufferOverflowException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.DataFormatException;
import net.jpountz.lz4.LZ4Factory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * Between guard pages, the decoder gives what a plain decoder on arrays gives, or refuses where that does. The plain
 * one, which is needed because lz4-java takes no history, is itself held to lz4-java.
 */
class BlockFuzzTest {
    /** Raise it to search further; the first rounds stay the same. */
    private static final int ROUNDS = Integer.getInteger("test.lz4.rounds", 30_000);

    private final Random random = new Random(1);

    @AutoClose
    private final Fenced input = new Fenced();

    @AutoClose
    private final Fenced output = new Fenced();

    @Test
    void anyBlockIsDecodedOrRefusedAsTheReferenceDoes() {
        int refusals = 0;
        for (int round = 0; round < ROUNDS; round++) {
            byte[] history = noise(random.nextBoolean() ? 0 : random.nextInt(round % 100 == 0 ? 70_000 : 300));
            ByteArrayOutputStream sequences = new ByteArrayOutputStream();
            int length = sequences(sequences, history.length);
            byte[] block = damage(sequences.toByteArray());
            int room = random.nextInt(4) == 0 ? random.nextInt(2 * length + 1) : length;

            byte[] expected = reference(block, history, room);
            assertThat(Arrays.equals(decode(block, history, room), expected))
                    .as("round %d", round)
                    .isTrue();
            refusals += expected == null ? 1 : 0;
        }
        assertThat(refusals).isBetween(ROUNDS / 5, ROUNDS * 4 / 5);
    }

    @Test
    void theReferenceAgreesWithLz4Java() {
        for (int round = 0; round < 1000; round++) {
            ByteArrayOutputStream block = new ByteArrayOutputStream();
            int length = sequences(block, 0);
            // lz4-java wants room for whole words.
            byte[] expected =
                    LZ4Factory.fastestInstance().safeDecompressor().decompress(block.toByteArray(), length + 64);
            assertThat(Arrays.mismatch(reference(block.toByteArray(), new byte[0], length), expected))
                    .isEqualTo(-1);
        }
    }

    /** Returns the decoded length. Each block has its own ranges, so that some consist of extreme sequences alone. */
    private int sequences(ByteArrayOutputStream block, int history) {
        int[] literalRange = range(0, 14, 15, 56, 57, 600);
        int[] matchRange = range(4, 16, 18, 19, 40, 41, 600);
        int reach = 1 << random.nextInt(17);
        int nearest = random.nextBoolean() ? 1 : Long.BYTES;
        int length = 0;
        for (int left = random.nextInt(1 << random.nextInt(8)); left > 0; left--) {
            int literals = Math.max(nearest - history - length, random.nextInt(literalRange[0], literalRange[1] + 1));
            int match = random.nextInt(matchRange[0], matchRange[1] + 1);
            literals(block, literals, match - 4);
            int distance = Math.min(Math.min(nearest + random.nextInt(reach), 0xFFFF), history + length + literals);
            block.write(distance);
            block.write(distance >> 8);
            extend(block, match - 4);
            length += literals + match;
        }
        int last = 12 + random.nextInt(1 << random.nextInt(8));
        literals(block, last, 0);
        return length + last;
    }

    private int[] range(int... edges) {
        return random.ints(2, 0, edges.length).map(i -> edges[i]).sorted().toArray();
    }

    private void literals(ByteArrayOutputStream block, int count, int matchCode) {
        block.write(Math.min(count, 15) << 4 | Math.min(matchCode, 15));
        extend(block, count);
        block.writeBytes(noise(count));
    }

    private static void extend(ByteArrayOutputStream block, int length) {
        for (int left = length - 15; left >= 0; left -= 255) {
            block.write(Math.min(left, 255));
        }
    }

    private byte[] damage(byte[] block) {
        for (int changes = random.nextInt(-2, 4); changes > 0; changes--) {
            block[random.nextInt(block.length)] =
                    (byte) (random.nextBoolean() ? random.nextInt() : random.nextInt(-1, 1));
        }
        return random.nextInt(8) == 0 ? Arrays.copyOf(block, random.nextInt(block.length)) : block;
    }

    private byte[] noise(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    private byte[] decode(byte[] block, byte[] history, int room) {
        long in = input.place(block, random.nextInt(4) > 0);
        long start = output.place(Arrays.copyOf(history, history.length + room), random.nextBoolean());
        long out = start + history.length;
        try {
            return Fenced.read(start, BlockDecoder.decode(in, in + block.length, start, out, out + room) - start);
        } catch (DataFormatException e) {
            return null;
        }
    }

    /** Returns the history and the output, or null. */
    private static byte[] reference(byte[] block, byte[] history, int room) {
        ByteBuffer in = ByteBuffer.wrap(block).order(ByteOrder.LITTLE_ENDIAN);
        ByteBuffer out = ByteBuffer.allocate(history.length + room).put(history);
        try {
            while (true) {
                int token = in.get() & 0xFF;
                for (int left = length(in, token >> 4); left > 0; left--) {
                    out.put(in.get());
                }
                if (!in.hasRemaining()) {
                    return Arrays.copyOf(out.array(), out.position());
                }
                int distance = in.getChar();
                if (distance == 0 || distance > out.position()) {
                    return null;
                }
                for (int left = length(in, token & 15) + 4; left > 0; left--) {
                    out.put(out.get(out.position() - distance));
                }
            }
        } catch (BufferUnderflowException | BufferOverflowException e) {
            return null;
        }
    }

    private static int length(ByteBuffer in, int fourBits) {
        int length = fourBits;
        for (int part = fourBits == 15 ? 255 : 0; part == 255; length += part) {
            part = in.get() & 0xFF;
        }
        return length;
    }
}
