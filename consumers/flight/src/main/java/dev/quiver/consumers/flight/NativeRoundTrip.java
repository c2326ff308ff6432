package dev.quiver.consumers.flight;

import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.ArrowSchema;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Hands batches from one root allocator to another through the C data interface and its native release callbacks. */
public final class NativeRoundTrip {
    private NativeRoundTrip() {}

    /** Takes the number of batches, and the rows in each. */
    public static void main(String[] args) {
        Numbers received = new Numbers();
        try (BufferAllocator producer = new RootAllocator();
                BufferAllocator consumer = new RootAllocator()) {
            for (int batch = 0; batch < Integer.parseInt(args[0]); batch++) {
                try (ArrowArray array = ArrowArray.allocateNew(consumer);
                        ArrowSchema schema = ArrowSchema.allocateNew(consumer)) {
                    // Closed before the import, so that only the exported array keeps the memory alive.
                    try (VectorSchemaRoot sent = VectorSchemaRoot.create(Numbers.SCHEMA, producer)) {
                        Numbers.fill(sent, batch, Integer.parseInt(args[1]));
                        Data.exportVectorSchemaRoot(producer, sent, null, array, schema);
                    }
                    try (VectorSchemaRoot imported = Data.importVectorSchemaRoot(consumer, array, schema, null)) {
                        received.add(imported);
                    }
                }
            }
        }
        System.out.println("C data: " + received.digest());
    }
}
