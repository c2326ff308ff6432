package dev.quiver.bench.job.flight;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.quiver.bench.job.batch.HeldBatches;
import dev.quiver.bench.job.data.ReaderStyle;
import dev.quiver.bench.job.data.Tally;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Facts;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.Usage;
import dev.quiver.ipc.ArrowFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.arrow.flight.BackpressureStrategy;
import org.apache.arrow.flight.BackpressureStrategy.WaitResult;
import org.apache.arrow.flight.CallStatus;
import org.apache.arrow.flight.FlightServer;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.NoOpFlightProducer;
import org.apache.arrow.flight.PutResult;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** A Flight server on a free loopback port. It serves until its standard input ends, which its client's death does too. */
public final class Server extends NoOpFlightProducer {
    static final String HOST = "127.0.0.1";
    static final String PORT = "port";

    private final BufferAllocator allocator;
    private final HeldBatches batches;
    private final ExecutorService sender = Executors.newSingleThreadExecutor();

    private Server(BufferAllocator allocator, HeldBatches batches) {
        this.allocator = allocator;
        this.batches = batches;
    }

    /** Takes the file to serve and the allocator. */
    public static void main(String[] args) {
        Facts.serve(() -> {
            BufferAllocator allocator = Contender.of(args[1]).open();
            Server producer = new Server(allocator, new HeldBatches(ArrowFiles.open(Path.of(args[0]), allocator)));
            FlightServer server = FlightServer.builder(allocator, Location.forGrpcInsecure(HOST, 0), producer)
                    .build()
                    .start();
            Facts.report(PORT, Integer.toString(server.getPort()));
            System.in.readAllBytes();
            if (Usage.available()) {
                Facts.report(FlightBenchmark.SERVER_PEAK.key(), (double) ProcFiles.peakResidentBytes());
            }
        });
    }

    @Override
    public void getStream(CallContext context, Ticket ticket, ServerStreamListener client) {
        BackpressureStrategy pressure = new BackpressureStrategy.CallbackBackpressureStrategy();
        pressure.register(client);
        // gRPC delivers "ready" only once this call has returned.
        sender.execute(() -> send(client, pressure));
    }

    /** Answers with the checksum of what it got. */
    @Override
    public Runnable acceptPut(CallContext context, FlightStream stream, StreamListener<PutResult> client) {
        return () -> {
            byte[] checksum = receive(stream, new Tally(ReaderStyle.CHECKSUM)).getBytes(UTF_8);
            try (ArrowBuf reply = allocator.buffer(checksum.length)) {
                reply.writeBytes(checksum);
                client.onNext(PutResult.metadata(reply));
            }
        };
    }

    /** Reads a call's batches to their end, on either side, and returns their checksum. */
    static String receive(FlightStream stream, Tally tally) {
        while (stream.next()) {
            tally.add(stream.getRoot());
        }
        return tally.finish(stream.getDictionaryProvider());
    }

    private void send(ServerStreamListener client, BackpressureStrategy pressure) {
        try (VectorSchemaRoot root = batches.newRoot(allocator)) {
            client.start(root, batches.dictionaries());
            for (int index = 0; index < batches.count() && pressure.waitForListener(0) == WaitResult.READY; index++) {
                batches.load(index, root);
                client.putNext();
            }
            client.completed();
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            client.error(CallStatus.INTERNAL
                    .withDescription("The server failed: " + e)
                    .toRuntimeException());
        }
    }
}
