package dev.quiver.bench.job.stream;

import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.job.data.Shape;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.Stream;
import org.apache.arrow.flatbuf.Footer;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowBlock;
import org.apache.arrow.vector.ipc.message.ArrowFooter;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;

/**
 * Turns the file format into the stream format. The messages are copied byte for byte: compressing them anew would
 * change what they cost to read, for LZ4 a hundredfold.
 */
final class StreamCopy {
    /** After the footer: its length, and the magic. */
    private static final int TAIL_BYTES = Integer.BYTES + "ARROW1".length();

    private StreamCopy() {}

    static Path write(Dataset data) throws IOException {
        Shape.requireDiskRoom((double) Files.size(data.file()));
        Path copy = Dataset.newFile();
        try (FileChannel in = FileChannel.open(data.file());
                FileChannel out = FileChannel.open(copy, StandardOpenOption.WRITE)) {
            long tail = in.size() - TAIL_BYTES;
            int footerBytes = read(in, tail, Integer.BYTES).getInt();
            ArrowFooter footer = new ArrowFooter(Footer.getRootAsFooter(read(in, tail - footerBytes, footerBytes)));
            WriteChannel messages = new WriteChannel(out);
            MessageSerializer.serialize(messages, footer.getSchema());
            for (ArrowBlock block : Stream.concat(footer.getDictionaries().stream(), footer.getRecordBatches().stream())
                    .toList()) {
                long end = block.getOffset() + block.getMetadataLength() + block.getBodyLength();
                for (long at = block.getOffset(); at < end; ) {
                    at += in.transferTo(at, end - at, out);
                }
            }
            ArrowStreamWriter.writeEndOfStream(messages, IpcOption.DEFAULT);
        }
        return copy;
    }

    private static ByteBuffer read(FileChannel in, long position, int bytes) throws IOException {
        return ByteBuffer.wrap(Channels.newInputStream(in.position(position)).readNBytes(bytes))
                .order(ByteOrder.LITTLE_ENDIAN);
    }
}
