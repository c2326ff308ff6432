package dev.quiver.ipc;

import com.google.flatbuffers.FlatBufferBuilder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import org.apache.arrow.flatbuf.BodyCompression;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.Int;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Struct_;
import org.apache.arrow.flatbuf.Type;

/** Writes streams that no writer would, or that would take one too long. What is not written is a hole in the file. */
final class Forged implements AutoCloseable {
    static final byte UNCOMPRESSED = -1;

    private final FileChannel channel;
    private short version = MetadataVersion.V5;

    Forged(Path file) throws IOException {
        channel = FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    }

    /** One column of longs, inside {@code depth} structs that each list their one child {@code copies} times. */
    Forged schema(int depth, int copies) throws IOException {
        FlatBufferBuilder builder = new FlatBufferBuilder();
        int name = builder.createString("n");
        int field = longs(builder, name);
        for (int level = 0; level < depth; level++) {
            int[] children = new int[copies];
            Arrays.fill(children, field);
            Struct_.startStruct_(builder);
            int type = Struct_.endStruct_(builder);
            field = Field.createField(
                    builder, name, true, Type.Struct_, type, 0, Field.createChildrenVector(builder, children), 0);
        }
        return schemaOf(builder, field);
    }

    Forged wideSchema(int columns) throws IOException {
        FlatBufferBuilder builder = new FlatBufferBuilder();
        int[] fields = new int[columns];
        Arrays.setAll(fields, i -> longs(builder, builder.createString("n" + i)));
        return schemaOf(builder, fields);
    }

    private static int longs(FlatBufferBuilder builder, int name) {
        return Field.createField(builder, name, true, Type.Int, Int.createInt(builder, 64, true), 0, 0, 0);
    }

    private Forged schemaOf(FlatBufferBuilder builder, int... columns) throws IOException {
        int fields = Schema.createFieldsVector(builder, columns);
        return message(builder, MessageHeader.Schema, Schema.createSchema(builder, (short) 0, fields, 0, 0), 0);
    }

    /** The header of a batch for the plain column of longs. */
    Forged batch(long rows, long dataBytes, long bodyBytes, byte codec) throws IOException {
        FlatBufferBuilder builder = new FlatBufferBuilder();
        RecordBatch.startNodesVector(builder, 1);
        FieldNode.createFieldNode(builder, rows, 0);
        int nodes = builder.endVector();
        RecordBatch.startBuffersVector(builder, 2);
        Buffer.createBuffer(builder, 0, dataBytes);
        Buffer.createBuffer(builder, 0, 0);
        int buffers = builder.endVector();
        int compression = codec == UNCOMPRESSED ? 0 : BodyCompression.createBodyCompression(builder, codec, (byte) 0);
        int batch = RecordBatch.createRecordBatch(builder, rows, nodes, buffers, compression, 0);
        return message(builder, MessageHeader.RecordBatch, batch, bodyBytes);
    }

    Forged prefix(int metadataBytes) throws IOException {
        return number((long) metadataBytes << 32 | 0xFFFFFFFFL);
    }

    Forged number(long value) throws IOException {
        return bytes(ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(0, value));
    }

    Forged zeros(long count) throws IOException {
        channel.position(channel.position() + count - 1);
        return bytes(ByteBuffer.allocate(1));
    }

    Forged bytes(ByteBuffer bytes) throws IOException {
        channel.write(bytes);
        return this;
    }

    /** The version of the messages that follow. */
    Forged version(short metadataVersion) {
        version = metadataVersion;
        return this;
    }

    private Forged message(FlatBufferBuilder builder, byte type, int header, long bodyBytes) throws IOException {
        builder.finish(Message.createMessage(builder, version, type, header, bodyBytes, 0));
        ByteBuffer metadata = builder.dataBuffer();
        int padding = 8 - metadata.remaining() % 8;
        return prefix(metadata.remaining() + padding).bytes(metadata).zeros(padding);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
