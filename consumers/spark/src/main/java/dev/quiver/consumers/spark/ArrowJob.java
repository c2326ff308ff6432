package dev.quiver.consumers.spark;

import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.arrow.ArrowConverters$;
import org.apache.spark.sql.types.StructType;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Turns rows into Arrow batches and back on two executor JVMs, through the code behind {@code toPandas} and
 * {@code createDataFrame}.  Spark reads {@code spark.*} system properties.
 */
public final class ArrowJob {
    private static final int EXECUTORS = 2;

    /** Each row holds its number, padded to this length. */
    private static final int TEXT_BYTES = 1024;

    private ArrowJob() {}

    /** Takes the number of batches in a job, and the rows in each. */
    public static void main(String[] args) throws Exception {
        int rowsPerBatch = Integer.parseInt(args[1]);
        long rows = Long.parseLong(args[0]) * rowsPerBatch;
        SparkSession spark = SparkSession.builder()
                .master("local-cluster[" + EXECUTORS + ",1,2048]")
                .config("spark.executor.memory", "2g")
                .config("spark.executor.extraClassPath", jobLocation())
                .config("spark.ui.enabled", false)
                .config("spark.log.level", "ERROR")
                // Waiting for both executors gives each one task.
                .config("spark.cores.max", (long) EXECUTORS)
                .config("spark.scheduler.minRegisteredResourcesRatio", 1.0)
                .config("spark.scheduler.maxRegisteredResourcesWaitingTime", "120s")
                .config("spark.sql.execution.arrow.maxRecordsPerBatch", (long) rowsPerBatch)
                .getOrCreate();
        try {
            Dataset<Row> table = spark.range(0, rows, 1, EXECUTORS)
                    .selectExpr("id", "concat(lpad(id, 16, '0'), repeat('x', " + (TEXT_BYTES - 16) + ")) as text");
            System.out.println("Spark: " + roundTrip(table));
            // The second time, the pools hand out used memory.
            System.out.println("Spark: " + roundTrip(table));
        } finally {
            spark.stop();
        }
    }

    private static String jobLocation() throws Exception {
        return Path.of(ArrowJob.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI())
                .toString();
    }

    private static List<String> roundTrip(Dataset<Row> table) {
        StructType schema = table.schema();
        return table.toArrowBatchRdd()
                .toJavaRDD()
                .mapPartitions(batches -> List.of(digest(batches, schema)).iterator())
                .collect();
    }

    private static String digest(Iterator<byte[]> batches, StructType schema) {
        Iterator<InternalRow> rows = CollectionConverters.asJava(ArrowConverters$.MODULE$.fromBatchIterator(
                CollectionConverters.asScala(batches), schema, "UTC", true, false, TaskContext.get()));
        long count = 0;
        long checksum = 0;
        while (rows.hasNext()) {
            InternalRow row = rows.next();
            checksum = 31 * checksum + row.getLong(0) + row.getUTF8String(1).hashCode();
            count++;
        }
        return count + " rows, checksum " + checksum;
    }
}
