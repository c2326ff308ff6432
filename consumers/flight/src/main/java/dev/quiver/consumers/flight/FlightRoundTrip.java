package dev.quiver.consumers.flight;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.PutResult;
import org.apache.arrow.flight.SyncPutListener;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Starts a {@link NumberServer} in a second JVM, then calls DoGet and DoPut. */
public final class FlightRoundTrip {
    private FlightRoundTrip() {}

    /** Takes the number of batches in a call, and the rows in each. */
    public static void main(String[] args) throws Exception {
        int batches = Integer.parseInt(args[0]);
        int rowsPerBatch = Integer.parseInt(args[1]);
        Process server = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        NumberServer.class.getName(),
                        args[0],
                        args[1])
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (BufferAllocator allocator = new RootAllocator()) {
            int port = Integer.parseInt(server.inputReader(UTF_8).readLine());
            FlightClient client = FlightClient.builder(allocator, Location.forGrpcInsecure(NumberServer.HOST, port))
                    .build();
            twice("DoGet", () -> get(client));
            twice("DoPut", () -> put(client, allocator, batches, rowsPerBatch));
            client.close();
        } finally {
            server.getOutputStream().close();
        }
        System.exit(server.waitFor());
    }

    /** The second time, the pools hand out used memory. */
    private static void twice(String name, Callable<String> call) throws Exception {
        System.out.println(name + ": " + call.call());
        System.out.println(name + ": " + call.call());
    }

    private static String get(FlightClient client) throws Exception {
        Numbers received = new Numbers();
        FlightStream stream = client.getStream(new Ticket(new byte[0]));
        while (stream.next()) {
            received.add(stream.getRoot());
        }
        stream.close();
        return received.digest();
    }

    private static String put(FlightClient client, BufferAllocator allocator, int batches, int rowsPerBatch)
            throws Exception {
        try (VectorSchemaRoot root = VectorSchemaRoot.create(Numbers.SCHEMA, allocator);
                SyncPutListener replies = new SyncPutListener()) {
            FlightClient.ClientStreamListener stream = client.startPut(FlightDescriptor.path("numbers"), root, replies);
            for (int batch = 0; batch < batches; batch++) {
                Numbers.fill(root, batch, rowsPerBatch);
                stream.putNext();
            }
            stream.completed();
            try (PutResult reply = replies.read()) {
                stream.getResult();
                return UTF_8.decode(reply.getApplicationMetadata().nioBuffer()).toString();
            }
        }
    }
}
