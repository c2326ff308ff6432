import dev.quiver.Quiver;
import dev.quiver.column.IntColumn;
import dev.quiver.ipc.ArrowFiles;
import dev.quiver.ipc.ArrowFormatException;
import dev.quiver.ipc.IndexedReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;

/** Uses the views and tracing, and prints each file's checksum or refusal. */
public class Reader {
    public static void main(String[] files) throws Exception {
        try (BufferAllocator allocator = Quiver.builder().allocator("Arena:trace=jmx").build()) {
            try (IntVector vector = new IntVector("x", allocator)) {
                vector.setSafe(0, 40);
                vector.setSafe(2, 2);
                vector.setValueCount(3);
                try (IntColumn column = IntColumn.of(vector)) {
                    System.out.println("sum " + column.sum());
                }
            }
            for (String file : files) {
                try (IndexedReader reader = ArrowFiles.map(Path.of(file), allocator)) {
                    int checksum = 0;
                    while (reader.loadNextBatch()) {
                        for (ArrowBuf buffer : buffers(reader.getVectorSchemaRoot().getFieldVectors())) {
                            checksum = 31 * checksum + buffer.nioBuffer(0, (int) buffer.writerIndex()).hashCode();
                        }
                    }
                    System.out.println(file + " " + checksum);
                } catch (ArrowFormatException e) {
                    System.out.println(e.getMessage());
                }
            }
        }
    }

    private static List<ArrowBuf> buffers(List<FieldVector> vectors) {
        List<ArrowBuf> buffers = new ArrayList<>();
        for (FieldVector vector : vectors) {
            if (vector.getValueCount() > 0) {
                buffers.addAll(vector.getFieldBuffers());
                buffers.addAll(buffers(vector.getChildrenFromFields()));
            }
        }
        return buffers;
    }
}
