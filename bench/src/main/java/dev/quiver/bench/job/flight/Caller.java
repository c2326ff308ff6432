package dev.quiver.bench.job.flight;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.quiver.bench.job.batch.HeldBatches;
import dev.quiver.bench.job.batch.Worker;
import dev.quiver.bench.job.data.Tally;
import dev.quiver.bench.measure.Facts;
import dev.quiver.bench.report.Text;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.LockSupport;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.PutResult;
import org.apache.arrow.flight.SyncPutListener;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.VectorSchemaRoot;

/** The client of the job {@code flight}. One step is a whole pass: a DoGet and a DoPut. */
final class Caller implements Worker {
    /** Under the time that the socket's buffer lasts. */
    private static final long POLL_NANOS = 100_000;

    /** A call that has failed never becomes ready, and {@code putNext} is what notices that. */
    private static final int MOST_POLLS = 20_000;

    private final HeldBatches batches;
    private final BufferAllocator allocator;
    private final Tally tally;
    private final FlightClient client;
    private boolean called;
    private String checksum = "";
    private long bytesEachWay;
    private long getNanos;
    private long putNanos;

    /** Owns the batches. */
    Caller(Location server, HeldBatches batches, BufferAllocator allocator, Tally tally) {
        this.batches = batches;
        this.allocator = allocator;
        this.tally = tally;
        client = FlightClient.builder(allocator, server).build();
    }

    @Override
    public boolean next() throws IOException {
        called = !called;
        if (called) {
            long before = tally.bytes();
            long startNanos = System.nanoTime();
            String got = get();
            long middleNanos = System.nanoTime();
            String put = put();
            putNanos += System.nanoTime() - middleNanos;
            getNanos += middleNanos - startNanos;
            long bytes = tally.bytes() - before;
            bytesEachWay += bytes;
            tally.count(bytes);
            checksum = got.equals(put) ? got : got + " by DoGet and " + put + " by DoPut";
        }
        return called;
    }

    @Override
    public String checksum() {
        return checksum;
    }

    @Override
    public void startCounting() {
        bytesEachWay = 0;
        getNanos = 0;
        putNanos = 0;
    }

    @Override
    public void report() {
        Facts.report(FlightBenchmark.DO_GET.key(), (double) bytesEachWay * Byte.SIZE / getNanos);
        Facts.report(FlightBenchmark.DO_PUT.key(), (double) bytesEachWay * Byte.SIZE / putNanos);
    }

    @Override
    public void close() throws IOException {
        AutoCloseables.closeNoChecked(client);
        batches.close();
    }

    /** {@code putNext} would wait too, but by spinning, on a processor that the server needs. */
    private static void awaitReady(FlightClient.ClientStreamListener stream) {
        for (int polls = 0; polls < MOST_POLLS && !stream.isReady(); polls++) {
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    private String get() {
        FlightStream stream = client.getStream(new Ticket(new byte[0]));
        try {
            return Server.receive(stream, tally);
        } finally {
            AutoCloseables.closeNoChecked(stream);
        }
    }

    private String put() throws IOException {
        try (VectorSchemaRoot root = batches.newRoot(allocator);
                SyncPutListener replies = new SyncPutListener()) {
            FlightClient.ClientStreamListener stream =
                    client.startPut(FlightDescriptor.path("data"), root, batches.dictionaries(), replies);
            for (int index = 0; index < batches.count(); index++) {
                batches.load(index, root);
                awaitReady(stream);
                stream.putNext();
            }
            stream.completed();
            try (PutResult reply = replies.read()) {
                stream.getResult();
                return UTF_8.decode(reply.getApplicationMetadata().nioBuffer()).toString();
            }
        } catch (InterruptedException | ExecutionException e) {
            throw new IOException(Text.firstLine(e), e);
        }
    }
}
