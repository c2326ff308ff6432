package dev.quiver.consumers.flight;

import java.util.List;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.Types;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** The data that travels: one column counting upwards, and a digest of what arrived that depends on its order. */
final class Numbers {
    static final Schema SCHEMA = new Schema(List.of(Field.nullable("n", Types.MinorType.BIGINT.getType())));

    private long rows;
    private long checksum;

    /** Gives each batch new buffers, as a query engine does. */
    static void fill(VectorSchemaRoot root, int batch, int rowsPerBatch) {
        BigIntVector column = (BigIntVector) root.getVector(0);
        column.allocateNew(rowsPerBatch);
        for (int row = 0; row < rowsPerBatch; row++) {
            column.set(row, (long) batch * rowsPerBatch + row);
        }
        root.setRowCount(rowsPerBatch);
    }

    void add(VectorSchemaRoot root) {
        BigIntVector column = (BigIntVector) root.getVector(0);
        for (int row = 0; row < root.getRowCount(); row++) {
            checksum = 31 * checksum + column.get(row);
        }
        rows += root.getRowCount();
    }

    String digest() {
        return rows + " rows, checksum " + checksum;
    }
}
