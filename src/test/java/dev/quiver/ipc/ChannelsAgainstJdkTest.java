package dev.quiver.ipc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.quiver.internal.io.StreamChannels;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channel;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.zip.CRC32;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The same seeded streams and operations go to the JDK's channels and to ours, and all that can be seen must agree. */
@Timeout(120)
class ChannelsAgainstJdkTest {
    private static final int[] SIZES = {0, 1, 8, 8191, 8192, 8193, 100_000, 128 << 10, 300_000};

    private enum Event {
        SHORT,
        NOTHING,
        FAILS,
        BREAKS,
        ENDS,
        CLOSED_MEANWHILE,
        CLOSED_AND_ENDS,
        INTERRUPTED_MEANWHILE
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void resultsExceptionsAndBytesAgree(boolean reads, boolean holdsTheJdks) {
        Set<String> seen = new HashSet<>();
        for (int seed = 0; seed < 300; seed++) {
            List<String> expected = new Run(seed, reads, false, true).play();
            assertThat(new Run(seed, reads, true, holdsTheJdks).play())
                    .as("seed %d", seed)
                    .isEqualTo(expected);
            expected.forEach(line -> seen.add(line.split(" ", 2)[0]));
        }
        assertThat(seen)
                .contains(
                        "moved",
                        "IOException",
                        "IllegalStateException",
                        "ClosedChannelException",
                        "ClosedByInterruptException");
        assertThat(seen.contains("AsynchronousCloseException")).isEqualTo(reads);
    }

    @Test
    void aFileBehindItsStreamIsReadAsTheStreamWould(@TempDir Path folder) throws IOException {
        byte[] data = new byte[400_000];
        new Random(1).nextBytes(data);
        Path file = Files.write(folder.resolve("file"), data);
        List<List<Object>> logs = new ArrayList<>();
        for (boolean ours : List.of(false, true)) {
            List<Object> log = new ArrayList<>();
            InputStream in = Files.newInputStream(file);
            ReadableByteChannel channel = ours ? FastChannels.newChannel(in) : Channels.newChannel(in);
            for (int size : SIZES) {
                ByteBuffer target = size % 2 == 0 ? ByteBuffer.allocateDirect(size) : ByteBuffer.allocate(size);
                log.addAll(
                        List.of(new ReadChannel(channel).readFully(target), target.flip(), in.read(), in.available()));
            }
            in.close();
            log.add(catchThrowable(() -> channel.read(ByteBuffer.allocateDirect(1)))
                    .getClass());
            logs.add(log);
        }
        assertThat(logs.get(1)).isEqualTo(logs.get(0));
    }

    /** Its events lie at byte positions, since the two kinds of channel call it in other steps. */
    private static final class Run {
        private final Random random;
        private final NavigableMap<Long, Event> events = new TreeMap<>();
        private final CRC32 written = new CRC32();
        private final Channel channel;
        /** What the program closes. */
        private final Channel held;

        private final boolean reads;
        private long position;
        private volatile boolean closed;

        Run(int seed, boolean reads, boolean ours, boolean holdsTheJdks) {
            random = new Random(seed);
            this.reads = reads;
            List<Event> kinds = List.of(Event.values());
            for (int count = 0; count < 8; count++) {
                events.put(
                        random.nextLong(1_000_000),
                        count < 6 ? kinds.get(count % 2) : kinds.get(random.nextInt(kinds.size())));
            }
            Channel jdks = reads ? Channels.newChannel(new In()) : Channels.newChannel(new Out());
            channel = !ours
                    ? jdks
                    : reads
                            ? StreamChannels.reading((ReadableByteChannel) jdks)
                            : StreamChannels.writing((WritableByteChannel) jdks);
            held = holdsTheJdks ? jdks : channel;
        }

        List<String> play() {
            List<String> log = new ArrayList<>();
            for (int step = 0; step < 16; step++) {
                int size = SIZES[random.nextInt(SIZES.length)];
                ByteBuffer buffer = random.nextBoolean() ? ByteBuffer.allocate(size) : ByteBuffer.allocateDirect(size);
                int choice = random.nextInt(40);
                String outcome = "moved";
                try {
                    if (choice == 0) {
                        held.close();
                    } else if (choice == 1) {
                        Thread.currentThread().interrupt();
                    }
                    transfer(buffer);
                } catch (IOException | RuntimeException e) {
                    outcome = e.getClass().getSimpleName();
                }
                log.add(String.join(
                        " ",
                        outcome,
                        reads ? buffer.position() + "#" + buffer.flip().hashCode() : "#" + written.getValue(),
                        List.of(position, closed, held.isOpen(), Thread.interrupted())
                                .toString()));
            }
            return log;
        }

        private void transfer(ByteBuffer buffer) throws IOException {
            if (reads) {
                ReadableByteChannel in = (ReadableByteChannel) channel;
                // Arrow's own loop, which would not read into an empty buffer.
                while (in.read(buffer) > 0 && buffer.hasRemaining()) {}
            } else {
                byte[] data = new byte[buffer.capacity()];
                random.nextBytes(data);
                ((WritableByteChannel) channel).write(buffer.put(data).flip());
            }
        }

        /** How many of those bytes pass now: 0 for none yet, and -1 at the end. */
        private int pass(int wanted) throws IOException {
            if (closed) {
                throw new IOException("closed");
            }
            Event event = events.remove(position);
            if (event == null || event == Event.SHORT) {
                Long next = events.higherKey(position);
                return (int) Math.min(wanted, next == null ? wanted : next - position);
            }
            Thread caller = Thread.currentThread();
            switch (event) {
                case FAILS -> throw new IOException("fails");
                case BREAKS -> throw new IllegalStateException("breaks");
                case CLOSED_MEANWHILE, CLOSED_AND_ENDS -> elsewhere(() -> AutoCloseables.closeNoChecked(held));
                case INTERRUPTED_MEANWHILE -> elsewhere(caller::interrupt);
                default -> {}
            }
            if (event == Event.ENDS) {
                events.put(position, reads ? event : Event.SHORT);
            }
            return event == Event.ENDS || event == Event.CLOSED_AND_ENDS
                    ? -1
                    : event == Event.NOTHING ? 0 : pass(wanted);
        }

        private static void elsewhere(Runnable action) {
            CompletableFuture.runAsync(action, task -> new Thread(task).start()).join();
        }

        private final class In extends InputStream {
            @Override
            public int read() {
                throw new AssertionError();
            }

            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
                int count = pass(length);
                for (int index = 0; index < count; index++) {
                    target[offset + index] = (byte) (position++ % 251);
                }
                return count;
            }

            @Override
            public void close() {
                closed = true;
            }
        }

        private final class Out extends OutputStream {
            @Override
            public void write(int value) {
                throw new AssertionError();
            }

            @Override
            public void write(byte[] source, int offset, int length) throws IOException {
                for (int done = 0, count; done < length; done += count) {
                    count = Math.max(0, pass(length - done));
                    written.update(source, offset + done, count);
                    position += count;
                }
            }

            @Override
            public void close() {
                closed = true;
            }
        }
    }
}
