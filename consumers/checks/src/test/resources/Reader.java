import dev.quiver.Quiver;
import dev.quiver.column.IntColumn;
import dev.quiver.internal.Checksum;
import dev.quiver.ipc.ArrowFiles;
import dev.quiver.ipc.ArrowFormatException;
import dev.quiver.ipc.IndexedReader;
import java.nio.file.Path;
import org.apache.arrow.memory.BufferAllocator;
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
                    System.out.println(file + " " + Checksum.ofAll(reader));
                } catch (ArrowFormatException e) {
                    System.out.println(e.getMessage());
                }
            }
        }
    }
}
