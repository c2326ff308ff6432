package dev.quiver.flight.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.quiver.Quiver;
import io.grpc.internal.CompositeReadableBuffer;
import io.grpc.internal.ReadableBuffers;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Random;
import org.apache.arrow.flight.impl.Flight.FlightData;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IncomingTest {
    private final Random random = new Random(1);

    @Test
    void headAndBodyArriveWholeHoweverTheMessageIsCut() throws IOException {
        try (BufferAllocator allocator = Quiver.builder().build()) {
            for (int round = 0; round < 300; round++) {
                FlightData head = FlightData.newBuilder()
                        .setDataHeader(noise(random.nextInt(300)))
                        .setAppMetadata(noise(random.nextInt(3)))
                        .build();
                ByteString body = noise(1 + random.nextInt(1 << random.nextInt(17)));
                Incoming incoming = Incoming.of(
                        inPieces(head.toBuilder().setDataBody(body).build().toByteArray()));
                assertThat(incoming.readHead()).isEqualTo(head.toByteArray());
                try (ArrowBuf buffer = allocator.buffer(incoming.bodyBytes())) {
                    incoming.readBody(buffer);
                    assertThat(ByteString.copyFrom(buffer.nioBuffer())).isEqualTo(body);
                }
            }
        }
    }

    /** No field, no body, an empty body, one cut short, one that is not last, a varint field, lengths past the end. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "120107",
                "c23e00",
                "c23e0501",
                "c23e0101120107",
                "0801c23e0101",
                "12ffffffff0f",
                "c23effffffffff01",
                "c2"
            })
    void anyOtherMessageIsLeftWholeForFlight(String hex) throws IOException {
        byte[] message = HexFormat.of().parseHex(hex);
        InputStream stream = inPieces(message);
        assertThat(Incoming.of(stream)).isNull();
        assertThat(stream.readAllBytes()).isEqualTo(message);
    }

    @Test
    void soIsAStreamThatIsNotGrpcsOwn() throws IOException {
        assertThat(Incoming.of(new ByteArrayInputStream(HexFormat.of().parseHex("c23e0101"))))
                .isNull();
    }

    /** Pieces on arrays have no {@code ByteBuffer}. Some are empty, but no two in a row, which gRPC cannot read. */
    private InputStream inPieces(byte[] message) {
        CompositeReadableBuffer pieces = new CompositeReadableBuffer();
        for (int at = 0, count = 1; at < message.length; at += count) {
            count = Math.min(message.length - at, (count == 0 ? 1 : 0) + random.nextInt(1 << random.nextInt(15)));
            pieces.addBuffer(
                    random.nextBoolean()
                            ? ReadableBuffers.wrap(message, at, count)
                            : ReadableBuffers.wrap(
                                    ByteBuffer.wrap(message, at, count).slice()));
        }
        return ReadableBuffers.openStream(pieces, true);
    }

    private ByteString noise(int bytes) {
        byte[] noise = new byte[bytes];
        random.nextBytes(noise);
        return ByteString.copyFrom(noise);
    }
}
