package dev.quiver.consumers.flight;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.arrow.flight.BackpressureStrategy;
import org.apache.arrow.flight.FlightServer;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.NoOpFlightProducer;
import org.apache.arrow.flight.PutResult;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** A Flight server on loopback. It prints its port, and serves until its standard input ends. */
public final class NumberServer extends NoOpFlightProducer {
    static final String HOST = "127.0.0.1";

    private final BufferAllocator allocator;
    private final int batches;
    private final int rowsPerBatch;

    private NumberServer(BufferAllocator allocator, int batches, int rowsPerBatch) {
        this.allocator = allocator;
        this.batches = batches;
        this.rowsPerBatch = rowsPerBatch;
    }

    /** Takes the number of batches in a DoGet, and the rows in each. */
    public static void main(String[] args) throws Exception {
        try (BufferAllocator allocator = new RootAllocator()) {
            NumberServer producer = new NumberServer(allocator, Integer.parseInt(args[0]), Integer.parseInt(args[1]));
            FlightServer server = FlightServer.builder(allocator, Location.forGrpcInsecure(HOST, 0), producer)
                    .build()
                    .start();
            System.out.println(server.getPort());
            System.in.readAllBytes();
            server.close();
        }
    }

    @Override
    public void getStream(CallContext context, Ticket ticket, ServerStreamListener client) {
        BackpressureStrategy pressure = new BackpressureStrategy.CallbackBackpressureStrategy();
        pressure.register(client);
        // gRPC delivers "ready" only once this call has returned.
        new Thread(() -> send(client, pressure)).start();
    }

    private void send(ServerStreamListener client, BackpressureStrategy pressure) {
        try (VectorSchemaRoot root = VectorSchemaRoot.create(Numbers.SCHEMA, allocator)) {
            client.start(root);
            for (int batch = 0; batch < batches; batch++) {
                Numbers.fill(root, batch, rowsPerBatch);
                pressure.waitForListener(0);
                client.putNext();
            }
        }
        client.completed();
    }

    @Override
    public Runnable acceptPut(CallContext context, FlightStream stream, StreamListener<PutResult> client) {
        return () -> {
            Numbers received = new Numbers();
            while (stream.next()) {
                received.add(stream.getRoot());
            }
            byte[] digest = received.digest().getBytes(UTF_8);
            try (ArrowBuf reply = allocator.buffer(digest.length)) {
                reply.writeBytes(digest);
                client.onNext(PutResult.metadata(reply));
            }
        };
    }
}
