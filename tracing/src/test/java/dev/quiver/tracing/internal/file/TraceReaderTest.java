package dev.quiver.tracing.internal.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.quiver.spi.Hint;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TraceReaderTest {
    private static final int HEADER_BYTES = TraceFormat.MAGIC.length + 1;

    private record Event(boolean allocation, long thread, long micros, long sizeBytes) {}

    private record Contents(List<Event> events, boolean cutShort) {}

    @Test
    void theSamplesStillReadAndTheNewestIsWhatTheWriterWrites() throws IOException {
        byte[] sample = Files.readAllBytes(Path.of("src/test/resources/version-1.qtrace"));
        ByteArrayOutputStream written = new ByteArrayOutputStream();
        try (TraceWriter writer = new TraceWriter(written)) {
            int first = writer.allocate(1, 5, 1024, 1000, 1000);
            writer.hint(Hint.GROWING_SPARSE, first);
            writer.written(writer.allocate(1, 300, 5L << 30, 5L << 30, 4096), 1 << 20);
            writer.free(200, 1_000_000, first);
            writer.foreignPeak(4096);
            writer.allocate(1, 1_000_000, 1, 1, 1);
        }
        Path newest = Path.of("src/test/resources/version-4.qtrace");
        Path third = newest.resolveSibling("version-3.qtrace");
        Path second = newest.resolveSibling("version-2.qtrace");
        assertThat(read(sample))
                .isEqualTo(read(Files.readAllBytes(second)))
                .isEqualTo(read(Files.readAllBytes(third)))
                .isEqualTo(read(Files.readAllBytes(newest)))
                .isEqualTo(new Contents(
                        List.of(
                                new Event(true, 1, 5, 1024),
                                new Event(true, 1, 300, 5L << 30),
                                new Event(false, 200, 1_000_000, 1024),
                                new Event(true, 1, 1_000_000, 1)),
                        false));
        assertThat(newest).hasBinaryContent(written.toByteArray());
        assertThat(details(second)).containsExactly("1024 1024 0", "5368709120 5368709120 0", "1 1 4096");
        assertThat(details(newest))
                .containsExactly(
                        "1000 1000 0", "5368709120 4096 0 GROWING_SPARSE 0", "5368709120 1048576 0", "1 1 4096");
        assertThat(details(third))
                .containsExactly("1000 1000 0", "5368709120 4096 0", "5368709120 1048576 0", "1 1 4096");
    }

    @Test
    void aTraceLongerThanTheBuffersReadsBackAsWritten() throws IOException {
        List<Event> events = new ArrayList<>();
        byte[] trace = randomTrace(new Random(1), 50_000, events);

        assertThat(read(trace)).isEqualTo(new Contents(events, false));
    }

    @Test
    void aCutAtAnyByteGivesEveryWholeEventBeforeIt() throws IOException {
        List<Event> events = new ArrayList<>();
        byte[] trace = randomTrace(new Random(2), 200, events);
        int before = 0;
        for (int length = HEADER_BYTES; length < trace.length; length++) {
            Contents cut = read(Arrays.copyOf(trace, length));

            assertThat(cut)
                    .isEqualTo(new Contents(events.subList(0, cut.events().size()), true));
            assertThat(cut.events().size()).isBetween(before, before + 1);
            before = cut.events().size();
        }
        assertThat(before).isEqualTo(events.size());
    }

    @Test
    void aTailOfZerosIsACut() throws IOException {
        assertThat(read(Arrays.copyOf(trace("03 01 01 00 00 08"), 100_000)))
                .isEqualTo(new Contents(List.of(new Event(true, 1, 0, 8)), true));
    }

    @Test
    void aMutatedTraceIsRefusedOrReportedAsCutAndNeverPassesForWhole() throws IOException {
        Random random = new Random(3);
        int refused = 0;
        for (int round = 0; round < 5000; round++) {
            byte[] trace = randomTrace(random, 1 + random.nextInt(60), new ArrayList<>());
            byte[] mutant = mutate(random, trace);
            try {
                Contents contents = read(mutant);
                assertThat(contents.cutShort() || Arrays.equals(mutant, trace))
                        .as("round %d", round)
                        .isTrue();
                assertThat(contents.events()).allMatch(event -> event.sizeBytes() > 0 && event.micros() >= 0);
            } catch (TraceFormatException e) {
                assertThat(e.getMessage()).startsWith("t.qtrace ").hasLineCount(1);
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(4000);
    }

    @ParameterizedTest
    @CsvSource({
        "09 01, an unknown record",
        "07 00 00, an unknown record",
        "01 00 00 08, an event on no thread",
        "03 01 02 00 00 01, a free of a buffer that is not open",
        "03 01 01 00 00 08 01 00 00 08, a slot that is not free",
        "03 01 01 00 ff ff ff ff 07 08, a slot that is not free",
        "03 01 01 00 00 00 01, a size out of range",
        "03 01 01 00 00 ff ff ff ff ff ff ff ff 7f 01 00 01 01, a size out of range",
        "03 01 01 ff ff ff ff ff ff ff ff 7f 00 01 02 01 00 01, a time out of range",
        "03 ff ff ff ff ff ff ff ff ff 01, a number out of range",
        "04 01, a checksum that does not match"
    })
    void damageIsNamed(String records, String fault) {
        assertThatExceptionOfType(TraceFormatException.class)
                .isThrownBy(() -> read(trace(records)))
                .withMessageContaining(fault + " at byte ");
    }

    @ParameterizedTest
    @CsvSource({
        "'', is empty",
        "ARROW1, is not a Quiver trace",
        "QUIVER, cut short inside its header",
        "'QUIVERTRACE\n\5', 'version 5, newer than version 4'"
    })
    void anotherKindOfFileIsRefused(String text, String cause) {
        assertThatExceptionOfType(TraceFormatException.class)
                .isThrownBy(() -> read(text.getBytes(UTF_8)))
                .withMessageContaining(cause);
    }

    private static byte[] mutate(Random random, byte[] trace) {
        int at = random.nextInt(trace.length);
        byte[] noise = new byte[random.nextInt(12)];
        random.nextBytes(noise);
        if (random.nextBoolean()) {
            noise = new byte[] {(byte) (trace[at] ^ (1 << random.nextInt(8)))};
        }
        int resume = Math.min(trace.length, at + (noise.length == 1 ? 1 : random.nextInt(12)));
        return ByteBuffer.allocate(at + noise.length + trace.length - resume)
                .put(trace, 0, at)
                .put(noise)
                .put(trace, resume, trace.length - resume)
                .array();
    }

    /** Of each allocation and write: the bytes asked for, written and left out, and any hint. */
    private static List<String> details(Path trace) throws IOException {
        List<String> details = new ArrayList<>();
        try (TraceReader reader = TraceReader.open(trace)) {
            while (reader.next()) {
                if (reader.event() != TraceReader.Event.FREE) {
                    details.add(reader.askedBytes() + " " + reader.writtenBytes() + " " + reader.foreignPeakBytes()
                            + (reader.hint() == null ? "" : " " + reader.hint() + " " + reader.replacedSlot()));
                }
            }
        }
        return details;
    }

    private static byte[] randomTrace(Random random, int count, List<Event> events) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        List<long[]> slotsAndSizes = new ArrayList<>();
        try (TraceWriter writer = new TraceWriter(bytes)) {
            long micros = 0;
            for (int i = 0; i < count; i++) {
                micros += random.nextInt(1 << random.nextInt(20));
                long thread = random.nextInt(1, 4);
                if (slotsAndSizes.isEmpty() || random.nextBoolean()) {
                    long size = 1 + random.nextLong(1L << random.nextInt(40));
                    if (!slotsAndSizes.isEmpty()) {
                        writer.hint(Hint.GROWING, (int) slotsAndSizes.get(0)[0]);
                    }
                    int slot = writer.allocate(thread, micros, size, 1 + size / 2, 0);
                    writer.written(slot, size / 3);
                    slotsAndSizes.add(new long[] {slot, size});
                    events.add(new Event(true, thread, micros, size));
                } else {
                    long[] open = slotsAndSizes.remove(random.nextInt(slotsAndSizes.size()));
                    writer.free(thread, micros, (int) open[0]);
                    events.add(new Event(false, thread, micros, open[1]));
                }
            }
        }
        return bytes.toByteArray();
    }

    private static byte[] trace(String records) {
        byte[] body = HexFormat.ofDelimiter(" ").parseHex(records);
        return ByteBuffer.allocate(HEADER_BYTES + body.length)
                .put(TraceFormat.MAGIC)
                .put((byte) 1)
                .put(body)
                .array();
    }

    private static Contents read(byte[] trace) throws IOException {
        try (TraceReader reader = new TraceReader("t.qtrace", new ByteArrayInputStream(trace))) {
            List<Event> events = new ArrayList<>();
            while (reader.next()) {
                if (reader.event() != TraceReader.Event.WRITE) {
                    events.add(new Event(
                            reader.event() == TraceReader.Event.ALLOCATE,
                            reader.thread(),
                            reader.micros(),
                            reader.sizeBytes()));
                }
            }
            return new Contents(events, reader.wasCutShort());
        }
    }
}
