package program;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.arrow.flight.AsyncPutListener;
import org.apache.arrow.flight.CallStatus;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.flight.FlightServer;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.NoOpFlightProducer;
import org.apache.arrow.flight.PutResult;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Ways in which Flight's messages pile up. Each prints how its calls ended. */
@SuppressWarnings("try") // Flight's close() may be interrupted.
public final class Queues extends NoOpFlightProducer {
    private static final BufferAllocator ROOT = new RootAllocator();
    private static final Semaphore SENT = new Semaphore(0);

    /** A permit for each stream that has all but filled its flow-control window, or has failed before that. */
    private static final Semaphore PILED_UP = new Semaphore(0);

    private static final int WINDOW_BATCHES = 15;

    public static void main(String[] args) throws Exception {
        FlightServer server = FlightServer.builder(ROOT, Location.forGrpcInsecure("127.0.0.1", 0), new Queues())
                .build()
                .start();
        FlightClient client = FlightClient.builder(ROOT, Location.forGrpcInsecure("127.0.0.1", server.getPort()))
                .build();
        Map<String, Integer> ends = new TreeMap<>();
        switch (args[0]) {
            case "unread-streams" -> {
                List<FlightStream> streams =
                        Stream.generate(() -> get(client, 48, 8000)).limit(32).toList();
                PILED_UP.acquire(streams.size());
                streams.forEach(stream -> ends.merge(drain(stream), 1, Integer::sum));
            }
            case "small-beside-bulk" -> {
                FlightStream small = get(client, 5000, 150);
                ends.put(drain(get(client, 300, 100_000)), 1);
                ends.put(drain(small), 1);
            }
            default -> {
                for (int call = 0; call < 20; call++) {
                    ends.merge(putUntilRefused(client), 1, Integer::sum);
                }
            }
        }
        // Fails if the calls have left memory behind.
        for (int wait = 0; wait < 100 && !fits(Long.parseLong(args[1]) << 20); wait++) {
            Thread.sleep(50);
        }
        System.out.println(ends + ", then room: " + fits(Long.parseLong(args[1]) << 20));
        System.exit(0);
    }

    private static boolean fits(long bytes) {
        try {
            ROOT.buffer(bytes).close();
            return true;
        } catch (OutOfMemoryException | OutOfMemoryError e) {
            return false;
        }
    }

    private static FlightStream get(FlightClient client, int batches, int rows) {
        return client.getStream(
                new Ticket(ByteBuffer.allocate(8).putInt(batches).putInt(rows).array()));
    }

    private static String drain(FlightStream stream) {
        int batches = 0;
        try (stream) {
            while (stream.next()) {
                batches++;
            }
            return batches + " batches";
        } catch (Exception e) {
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (String.valueOf(cause.getMessage()).contains("limit")) {
                    return "at the limit";
                }
            }
            return e.toString();
        }
    }

    @Override
    public void getStream(CallContext context, Ticket ticket, ServerStreamListener out) {
        ByteBuffer numbers = ByteBuffer.wrap(ticket.getBytes());
        new Thread(() -> {
                    int batch = 0;
                    try (VectorSchemaRoot root = VectorSchemaRoot.of(new BigIntVector("n", ROOT))) {
                        root.setRowCount(numbers.getInt(4));
                        out.start(root);
                        for (; batch < numbers.getInt(0) && !out.isCancelled(); batch++) {
                            PILED_UP.release(batch == WINDOW_BATCHES ? 1 : 0);
                            while (!out.isReady() && !out.isCancelled()) {
                                LockSupport.parkNanos(200_000);
                            }
                            out.putNext();
                        }
                        out.completed();
                    } catch (RuntimeException e) {
                        out.error(CallStatus.RESOURCE_EXHAUSTED
                                .withDescription(e.getMessage())
                                .toRuntimeException());
                    }
                    PILED_UP.release(batch < WINDOW_BATCHES ? 1 : 0);
                })
                .start();
    }

    private static String putUntilRefused(FlightClient client) {
        try (VectorSchemaRoot root = VectorSchemaRoot.of(new BigIntVector("n", ROOT))) {
            root.setRowCount(8000);
            FlightClient.ClientStreamListener out =
                    client.startPut(FlightDescriptor.path("x"), root, new AsyncPutListener());
            for (int waits = 0; waits < 30; waits++) {
                for (; out.isReady(); waits = 0) {
                    out.putNext();
                }
                LockSupport.parkNanos(1_000_000);
            }
            out.completed();
            SENT.release();
            out.getResult();
            return "accepted";
        } catch (FlightRuntimeException e) {
            return e.status().code().name();
        }
    }

    @Override
    public Runnable acceptPut(CallContext context, FlightStream in, StreamListener<PutResult> replies) {
        return () -> {
            SENT.acquireUninterruptibly();
            throw CallStatus.INVALID_ARGUMENT.toRuntimeException();
        };
    }
}
