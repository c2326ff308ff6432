package dev.quiver.bench.users;

import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightProducer;
import org.apache.arrow.flight.FlightServer;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.NoOpFlightProducer;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.ArrowWriter;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** A program on stock Arrow that does one job on 100 MiB batches of 1 KiB binaries. Takes the job, a folder and the rounds. For {@code lz4} the folder must hold a file {@code lz4.arrow}. */
public final class Chores {
    private static final int ROWS = 100_000;
    private static final byte[] VALUE = new byte[1024];
    private static final Schema SCHEMA = new Schema(List.of(Field.nullable("value", ArrowType.Binary.INSTANCE)));

    private Chores() {}

    public static void main(String[] args) throws Exception {
        Path file = Path.of(args[1], args[0] + ".arrow");
        int rounds = Integer.parseInt(args[2]);
        long sum = 0;
        try (BufferAllocator root = new RootAllocator();
                VectorSchemaRoot batch = VectorSchemaRoot.create(SCHEMA, root)) {
            fill(
                    batch,
                    (Files.exists(file) && !args[0].equals("write")) || args[0].matches("compute|build") ? 1 : ROWS);
            if (args[0].matches("read|stream") && !Files.exists(file)) {
                write(batch, file, args[0]);
            }
            System.err.println("ready");
            if (args[0].equals("flight")) {
                sum = fly(root, batch, rounds);
            }
            for (int round = 0; round < rounds; round++) {
                sum += switch (args[0]) {
                    case "read", "lz4" ->
                        read(new ArrowFileReader(FileChannel.open(file), root, CommonsCompressionFactory.INSTANCE));
                    case "stream" ->
                        read(new ArrowStreamReader(new BufferedInputStream(new FileInputStream(file.toFile())), root));
                    case "build" -> build(root);
                    case "write" -> write(batch, file, "write");
                    case "compute" ->
                        new SplittableRandom(round)
                                .doubles(10_000_000)
                                .filter(value -> Math.sin(value) < 0.5)
                                .count();
                    default -> 0;
                };
            }
        }
        System.out.println(sum);
    }

    private static void fill(VectorSchemaRoot batch, int rows) {
        VarBinaryVector vector = (VarBinaryVector) batch.getVector(0);
        Random random = new Random(1);
        for (int row = 0; row < rows; row++) {
            VALUE[random.nextInt(VALUE.length)] = (byte) random.nextInt();
            vector.setSafe(row, VALUE);
        }
        batch.setRowCount(rows);
    }

    private static long build(BufferAllocator root) {
        try (VectorSchemaRoot batch = VectorSchemaRoot.create(SCHEMA, root)) {
            fill(batch, ROWS);
            return batch.getRowCount();
        }
    }

    private static long read(ArrowReader opened) throws IOException {
        try (ArrowReader reader = opened) {
            long rows = 0;
            while (reader.loadNextBatch()) {
                rows += reader.getVectorSchemaRoot().getRowCount();
            }
            return rows;
        }
    }

    private static long write(VectorSchemaRoot batch, Path file, String job) throws IOException {
        try (FileChannel out = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                ArrowWriter writer = job.equals("stream")
                        ? new ArrowStreamWriter(batch, null, out)
                        : new ArrowFileWriter(batch, null, out)) {
            writer.writeBatch();
            return writer.bytesWritten();
        }
    }

    @SuppressWarnings("try") // Flight's classes may be interrupted as they close.
    private static long fly(BufferAllocator root, VectorSchemaRoot batch, int rounds) throws Exception {
        FlightProducer producer = new NoOpFlightProducer() {
            @Override
            public void getStream(CallContext context, Ticket ticket, ServerStreamListener listener) {
                listener.start(batch);
                listener.putNext();
                listener.completed();
            }
        };
        long rows = 0;
        try (FlightServer server = FlightServer.builder(root, Location.forGrpcInsecure("127.0.0.1", 0), producer)
                        .build()
                        .start();
                FlightClient client = FlightClient.builder(
                                root, Location.forGrpcInsecure("127.0.0.1", server.getPort()))
                        .build()) {
            for (int round = 0; round < rounds; round++) {
                try (FlightStream stream = client.getStream(new Ticket(new byte[0]))) {
                    while (stream.next()) {
                        rows += stream.getRoot().getRowCount();
                    }
                }
            }
        }
        return rows;
    }
}
