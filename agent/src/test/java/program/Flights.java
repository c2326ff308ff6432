package program;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.ThreadMXBean;
import java.io.File;
import java.io.FileInputStream;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.flight.FlightServer;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.NoOpFlightProducer;
import org.apache.arrow.flight.OutboundStreamListener;
import org.apache.arrow.flight.PutResult;
import org.apache.arrow.flight.SyncPutListener;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** A Flight server and client on loopback that know nothing of Quiver. A call carries the numbers from 0 upwards. */
public final class Flights extends NoOpFlightProducer {
    public static final int BATCHES = 24;
    public static final int ROWS = 500_000;

    private static final String HOST = "127.0.0.1";

    private final BufferAllocator allocator;
    private final CountDownLatch flooded = new CountDownLatch(1);

    Flights(BufferAllocator allocator) {
        this.allocator = allocator;
    }

    /**
     * {@code both} and {@code flood} call their own server; {@code serve} prints its port and ends with its input;
     * {@code call} reads a port. A certificate and its key may follow.
     */
    public static void main(String[] args) throws Exception {
        try (BufferAllocator allocator = new RootAllocator()) {
            Flights flights = new Flights(allocator);
            if (args[0].equals("call")) {
                flights.call(Integer.getInteger("port"), args);
                return;
            }
            FlightServer.Builder builder = FlightServer.builder(allocator, location(0, args), flights);
            FlightServer server = (args.length > 1 ? builder.useTls(new File(args[1]), new File(args[2])) : builder)
                    .build()
                    .start();
            if (args[0].equals("serve")) {
                System.out.println(server.getPort());
                System.in.readAllBytes();
            } else {
                flights.call(server.getPort(), args);
            }
            server.close();
        }
    }

    private static Location location(int port, String[] args) {
        return args.length > 1 ? Location.forGrpcTls(HOST, port) : Location.forGrpcInsecure(HOST, port);
    }

    private void call(int port, String[] args) throws Exception {
        FlightClient.Builder builder = FlightClient.builder(allocator, location(port, args));
        FlightClient client =
                (args.length > 1 ? builder.trustedCertificates(new FileInputStream(args[1])) : builder).build();
        if (args[0].equals("flood")) {
            FlightStream stream = client.getStream(new Ticket(new byte[1]));
            flooded.await();
            finish(stream);
        }
        FlightStream cancelled = client.getStream(new Ticket(new byte[0]));
        cancelled.next();
        cancelled.cancel("enough", null);
        finish(cancelled);
        long before = heapBytes();
        FlightStream stream = client.getStream(new Ticket(new byte[0]));
        System.out.println("DoGet " + receive(stream));
        stream.close();
        put(client);
        System.out.println("bodies pass through the heap: " + (heapBytes() - before > 8L * BATCHES * ROWS));
        client.close();
    }

    private static void finish(FlightStream stream) throws Exception {
        try {
            stream.close();
        } catch (FlightRuntimeException e) {
            System.out.println(e.status().code());
        }
    }

    private void put(FlightClient client) throws Exception {
        try (VectorSchemaRoot root = VectorSchemaRoot.of(new BigIntVector("n", allocator));
                SyncPutListener replies = new SyncPutListener()) {
            FlightClient.ClientStreamListener out = client.startPut(FlightDescriptor.path("n"), root, replies);
            for (int batch = 0; batch < BATCHES; batch++) {
                send(root, batch, out);
            }
            out.completed();
            try (PutResult reply = replies.read()) {
                out.getResult();
                System.out.println(
                        "DoPut " + UTF_8.decode(reply.getApplicationMetadata().nioBuffer()));
            }
        }
    }

    /** A ticket that is not empty asks the server to ignore backpressure. */
    @Override
    public void getStream(CallContext context, Ticket ticket, ServerStreamListener out) {
        boolean flood = ticket.getBytes().length > 0;
        new Thread(() -> {
                    try (VectorSchemaRoot root = VectorSchemaRoot.of(new BigIntVector("n", allocator))) {
                        out.start(root);
                        for (int batch = 0; batch < (flood ? 10 * BATCHES : BATCHES); batch++) {
                            while (!flood && !out.isReady() && !out.isCancelled()) {
                                LockSupport.parkNanos(100_000);
                            }
                            if (out.isCancelled()) {
                                return;
                            }
                            send(root, batch, out);
                        }
                    } catch (RuntimeException e) {
                        System.out.println("putNext threw " + e.getCause());
                        return;
                    } finally {
                        flooded.countDown();
                    }
                    out.completed();
                })
                .start();
    }

    @Override
    public Runnable acceptPut(CallContext context, FlightStream in, StreamListener<PutResult> out) {
        return () -> {
            byte[] answer = receive(in).getBytes(UTF_8);
            try (ArrowBuf reply = allocator.buffer(answer.length)) {
                reply.writeBytes(answer);
                out.onNext(PutResult.metadata(reply));
            }
        };
    }

    /** Rewrites the last batch in place. */
    private static void send(VectorSchemaRoot root, int batch, OutboundStreamListener out) {
        BigIntVector numbers = (BigIntVector) root.getVector(0);
        for (int row = 0; row < ROWS; row++) {
            numbers.setSafe(row, (long) batch * ROWS + row);
        }
        root.setRowCount(ROWS);
        out.putNext();
    }

    private static String receive(FlightStream in) {
        long inOrder = 0;
        while (in.next()) {
            BigIntVector numbers = (BigIntVector) in.getRoot().getVector(0);
            for (int row = 0; row < numbers.getValueCount() && numbers.get(row) == inOrder; row++) {
                inOrder++;
            }
        }
        return inOrder + " in order";
    }

    private static long heapBytes() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        return LongStream.of(threads.getThreadAllocatedBytes(threads.getAllThreadIds()))
                .sum();
    }
}
