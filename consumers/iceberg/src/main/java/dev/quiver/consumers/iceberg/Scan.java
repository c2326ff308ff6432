package dev.quiver.consumers.iceberg;

import static org.apache.iceberg.types.Types.NestedField.required;

import java.io.IOException;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.arrow.vectorized.ColumnarBatch;
import org.apache.iceberg.arrow.vectorized.VectorizedTableScanIterable;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;

/** Scans a table of Parquet files into Arrow batches, with Iceberg's defaults. */
public final class Scan {
    private static final Schema SCHEMA = new Schema(
            required(1, "id", Types.LongType.get()),
            required(2, "price", Types.DoubleType.get()),
            required(3, "note", Types.StringType.get()));

    private Scan() {}

    /** Takes the table's folder, its rows in case it has yet to be written, and the number of scans. */
    public static void main(String[] args) throws IOException {
        HadoopTables tables = new HadoopTables(new Configuration());
        if (!tables.exists(args[0])) {
            fill(tables.create(SCHEMA, args[0]), Long.parseLong(args[1]));
        }
        Table table = tables.load(args[0]);
        long rows = 0;
        long checksum = 0;
        for (int scan = 0; scan < Integer.parseInt(args[2]); scan++) {
            try (VectorizedTableScanIterable batches = new VectorizedTableScanIterable(table.newScan())) {
                for (ColumnarBatch batch : batches) {
                    for (int row = 0; row < batch.numRows(); row++, rows++) {
                        checksum = 31 * checksum
                                + batch.column(0).getLong(row)
                                + (long) batch.column(1).getDouble(row)
                                + batch.column(2).getString(row).hashCode();
                    }
                }
            }
        }
        System.out.println("Iceberg: " + rows + " rows, checksum " + checksum);
    }

    private static void fill(Table table, long rows) throws IOException {
        DataWriter<Record> writer = Parquet.writeData(table.io().newOutputFile(table.location() + "/data/0.parquet"))
                .forTable(table)
                .createWriterFunc(GenericParquetWriter::create)
                .build();
        try (writer) {
            Random random = new Random(1);
            Record record = GenericRecord.create(SCHEMA);
            for (long id = 0; id < rows; id++) {
                record.set(0, id);
                record.set(1, random.nextInt(100_000) / 100.0);
                record.set(2, "order " + random.nextLong());
                writer.write(record);
            }
        }
        table.newAppend().appendFile(writer.toDataFile()).commit();
    }
}
