package dev.quiver.bench.inspect;

import dev.quiver.internal.Checksum;
import dev.quiver.ipc.ArrowFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * What loading every batch of a file showed.
 *
 * @param footprints of all batches: the bytes that the allocator has out while the batch is loaded
 * @param peakBytes also counts compressed bodies, which are held while they are decompressed
 */
record Inspection(
        long rows,
        List<Described> schema,
        LongSummaryStatistics footprints,
        List<Batch> firstBatches,
        long peakBytes,
        long checksum) {
    /** A screenful. The summary covers the rest, of which there may be millions. */
    private static final int LISTED_BATCHES = 20;

    record Described(String name, String type, boolean nullable) {}

    record Batch(int index, int rows, long storedBytes, long footprintBytes) {}

    static Inspection of(Path file, BufferAllocator parent) throws IOException {
        try (BufferAllocator allocator = parent.newChildAllocator("inspect", 0, Long.MAX_VALUE);
                ArrowReader reader = ArrowFiles.open(file, allocator)) {
            VectorSchemaRoot root = reader.getVectorSchemaRoot();
            LongSummaryStatistics footprints = new LongSummaryStatistics();
            List<Batch> batches = new ArrayList<>();
            long rows = 0;
            long checksum = 0;
            for (long before = reader.bytesRead(); reader.loadNextBatch(); before = reader.bytesRead()) {
                long footprint = allocator.getAllocatedMemory();
                footprints.accept(footprint);
                if (batches.size() < LISTED_BATCHES) {
                    batches.add(new Batch(batches.size(), root.getRowCount(), reader.bytesRead() - before, footprint));
                }
                rows += root.getRowCount();
                for (FieldVector vector : root.getFieldVectors()) {
                    checksum = Checksum.add(checksum, vector);
                }
            }
            List<Described> schema = root.getSchema().getFields().stream()
                    .map(field -> new Described(field.getName(), type(field, reader), field.isNullable()))
                    .toList();
            return new Inspection(
                    rows,
                    schema,
                    footprints,
                    batches,
                    allocator.getPeakMemoryAllocation(),
                    Checksum.addDictionaries(checksum, reader));
        }
    }

    /** Arrow's own text for a field shows only the index type of a dictionary. */
    private static String type(Field field, DictionaryProvider dictionaries) {
        if (field.getDictionary() != null) {
            Dictionary dictionary = dictionaries.lookup(field.getDictionary().getId());
            return "Dictionary<" + field.getType() + " -> "
                    + type(dictionary.getVector().getField(), dictionaries) + ">";
        }
        return field.getChildren().isEmpty()
                ? field.getType().toString()
                : field.getChildren().stream()
                        .map(child -> child.getName() + ": " + type(child, dictionaries))
                        .collect(Collectors.joining(", ", field.getType() + "<", ">"));
    }
}
