package dev.quiver.ipc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.DataFormatException;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream.BLOCKSIZE;
import net.jpountz.lz4.LZ4FrameOutputStream.FLG.Bits;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;

/** Against lz4-java's writer. Blocks that refer to earlier ones come from pyarrow, in the sample files. */
class Lz4FramesTest {
    private static final Bits[] PLAIN = {Bits.BLOCK_INDEPENDENCE};
    private static final Bits[] ALL = {
        Bits.BLOCK_INDEPENDENCE, Bits.BLOCK_CHECKSUM, Bits.CONTENT_CHECKSUM, Bits.CONTENT_SIZE
    };

    private final Random random = new Random(1);

    @Test
    void framesOfEveryKindAreDecoded() throws Exception {
        for (int round = 0; round < 100; round++) {
            byte[] data = data(1 + random.nextInt(1 << random.nextInt(20)), 1 << random.nextInt(18));
            BLOCKSIZE blocks = BLOCKSIZE.valueOf(4 + random.nextInt(4));
            byte[] frame = encode(data, blocks, round % 2 == 0 ? PLAIN : ALL);
            assertThat(Arrays.mismatch(decode(frame, data.length), data))
                    .as("round " + round)
                    .isEqualTo(-1);
        }
    }

    @Test
    void framesMayFollowEachOther() throws Exception {
        ByteArrayOutputStream frames = new ByteArrayOutputStream();
        frames.write(encode(new byte[] {1, 2}, BLOCKSIZE.SIZE_64KB, ALL));
        frames.write(encode(new byte[] {3}, BLOCKSIZE.SIZE_64KB, PLAIN));
        assertThat(decode(frames.toByteArray(), 3)).containsExactly(1, 2, 3);
    }

    @Test
    void aWrongLengthOrChecksumIsRefused() throws IOException {
        byte[] frame = encode(data(1000, 20), BLOCKSIZE.SIZE_64KB, Bits.BLOCK_INDEPENDENCE, Bits.CONTENT_CHECKSUM);
        assertThatThrownBy(() -> decode(frame, 999)).hasMessageContaining("outside its stated length");
        assertThatThrownBy(() -> decode(frame, 1001)).hasMessageContaining("ends after 1000 of");
        frame[frame.length - 1]++;
        assertThatThrownBy(() -> decode(frame, 1000)).hasMessageContaining("checksum");
    }

    @Test
    void aDamagedFrameIsDecodedOrRefused() throws IOException {
        byte[] frame = encode(data(3000, 400), BLOCKSIZE.SIZE_64KB, PLAIN);
        int refusals = 0;
        for (int round = 0; round < 3000; round++) {
            byte[] damaged = frame.clone();
            damaged[random.nextInt(frame.length)] = (byte) (round % 3 == 0 ? -1 : random.nextInt());
            try {
                decode(damaged, 3000);
            } catch (DataFormatException e) {
                refusals++;
            }
        }
        assertThat(refusals).isStrictlyBetween(0, 3000);
    }

    /** Stretches of noise, and of repeats at short and long distances. */
    private byte[] data(int length, int longestStretch) {
        byte[] data = new byte[length];
        random.nextBytes(data);
        for (int at = 1; at < length; at += random.nextInt(longestStretch)) {
            int distance = 1 + random.nextInt(Math.min(at, 1 << random.nextInt(17)));
            for (int end = Math.min(length, at + 4 + random.nextInt(longestStretch)); at < end; at++) {
                data[at] = data[at - distance];
            }
        }
        return data;
    }

    private static byte[] encode(byte[] data, BLOCKSIZE blocks, Bits... options) throws IOException {
        ByteArrayOutputStream frame = new ByteArrayOutputStream();
        try (OutputStream out = new LZ4FrameOutputStream(frame, blocks, data.length, options)) {
            out.write(data);
        }
        return frame.toByteArray();
    }

    private static byte[] decode(byte[] frame, int length) throws DataFormatException {
        try (RootAllocator allocator = new RootAllocator();
                ArrowBuf source = allocator.buffer(frame.length);
                ArrowBuf target = allocator.buffer(length)) {
            source.setBytes(0, frame);
            Lz4Frames.decode(source.slice(0, frame.length), target.slice(0, length));
            byte[] data = new byte[length];
            target.getBytes(0, data);
            return data;
        }
    }
}
