package program;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightServer;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ForeignAllocation;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.ArrowWriter;
import org.apache.arrow.vector.util.TransferPair;

/** Plants one bug, prints the lines that a report must name, and halts, so that no report at exit can count. */
public final class Bugs {
    private static final int MIB = 1 << 20;

    private Bugs() {}

    public static void main(String[] args) throws Exception {
        try {
            Bugs.class.getDeclaredMethod(args[0], BufferAllocator.class).invoke(null, new RootAllocator());
        } catch (InvocationTargetException e) {
            System.err.println("the program got " + e.getCause().getClass().getSimpleName());
        }
        Runtime.getRuntime().halt(0);
    }

    /** Marks the caller's line. */
    private static <T> T blame(T value) {
        StackTraceElement caller = new Throwable().getStackTrace()[1];
        System.out.println("(" + caller.getFileName() + ":" + caller.getLineNumber() + ")");
        return value;
    }

    static void childLeak(BufferAllocator root) {
        BufferAllocator child = root.newChildAllocator("request", 0, MIB);
        blame(child).buffer(64);
        child.close();
    }

    static void allocatorLimit(BufferAllocator root) {
        root.setLimit(8 * MIB);
        blame(root.newChildAllocator("hog", 0, Long.MAX_VALUE)).buffer(8 * MIB);
        BufferAllocator victim = root.newChildAllocator("victim", 0, Long.MAX_VALUE);
        for (int attempt = 0; attempt < 1000; attempt++) {
            try {
                victim.buffer(64);
            } catch (RuntimeException e) {
                // A server goes on to its next request.
            }
        }
    }

    static void poolLimit(BufferAllocator root) {
        blame(root.newChildAllocator("hog", 0, Long.MAX_VALUE)).buffer(64 * MIB);
        root.buffer(64);
    }

    static void imported(BufferAllocator root) {
        for (int small = 0; small < 5000; small++) {
            root.buffer(64).close();
        }
        root.wrapForeignAllocation(foreign(MIB)).close();
        blame(root).wrapForeignAllocation(foreign(4096));
        root.close();
    }

    static void children(BufferAllocator root) {
        for (int child = 0; child < 20_000; child++) {
            (child == 0 ? blame(root) : root).newChildAllocator("call-" + child, 0, MIB);
        }
        root.close();
    }

    static void stream(BufferAllocator root) throws Exception {
        FlightServer server = FlightServer.builder(root, Location.forGrpcInsecure("127.0.0.1", 0), new Flights(root))
                .build()
                .start();
        Location location = Location.forGrpcInsecure("127.0.0.1", server.getPort());
        FlightClient client = FlightClient.builder(blame(root), location).build();
        blame(client).getStream(new Ticket(new byte[0])).next();
        client.close();
    }

    static void extraRetain(BufferAllocator root) {
        try (IntVector vector = new IntVector("n", root)) {
            vector.allocateNew(100);
            vector.setValueCount(100);
            blame(vector).getDataBuffer().getReferenceManager().retain();
            borrow(vector.getDataBuffer());
            TransferPair part = vector.getTransferPair(root);
            part.splitAndTransfer(0, 8);
            part.getTo().close();
        }
        root.close();
    }

    static void doubleClose(BufferAllocator root) {
        ArrowBuf buffer = blame(root).buffer(64);
        blame(buffer).close();
        blame(buffer).close();
    }

    static void readAfterClose(BufferAllocator root) {
        ArrowBuf buffer = root.buffer(64);
        blame(buffer).close();
        blame(buffer).getLong(0);
    }

    static void writeAfterClose(BufferAllocator root) throws InterruptedException {
        ArrowBuf buffer = blame(root).buffer(64);
        blame(buffer).close();
        CountDownLatch reported = new CountDownLatch(1);
        System.setErr(new PrintStream(System.err, true, UTF_8) {
            @Override
            public void print(String text) {
                super.print(text);
                flush();
                reported.countDown();
            }
        });
        MemoryUtil.putLong(buffer.memoryAddress() + 8, 1);
        reported.await();
    }

    static void overflow(BufferAllocator root) {
        ArrowBuf buffer = blame(root).buffer(64);
        MemoryUtil.putLong(buffer.memoryAddress() + 64, 1);
        blame(buffer).close();
    }

    static void doubling(BufferAllocator root) {
        IntVector vector = new IntVector("n", root);
        for (int row = 0; row < 4 * MIB; row++) {
            (row == 0 ? blame(vector) : vector).setSafe(row, row);
        }
    }

    static void rounding(BufferAllocator root) {
        blame(new IntVector("n", root)).allocateNew(MIB + 1);
    }

    static void scratch(BufferAllocator root) {
        for (int turn = 0; turn < 1_000_000; turn++) {
            (turn == 0 ? blame(root) : root).buffer(16).close();
        }
    }

    static void unfilled(BufferAllocator root) {
        try (IntVector vector = new IntVector("n", root)) {
            blame(vector).allocateNew(1_000_000);
            IntStream.range(0, 10_000).forEach(row -> vector.set(row, row));
        }
    }

    static void closedTooEarly(BufferAllocator root) throws IOException {
        ArrowReader reader = new ArrowStreamReader(batches(root), blame(root));
        reader.loadNextBatch();
        root.close();
    }

    static void keptSlices(BufferAllocator root) throws IOException {
        try (ArrowReader reader = new ArrowStreamReader(batches(root), root)) {
            while (blame(reader).loadNextBatch()) {
                reader.getVectorSchemaRoot().slice(0, 1);
            }
        }
        root.close();
    }

    static void uncheckedRead(BufferAllocator root) {
        System.setProperty("arrow.enable_unsafe_memory_access", "true");
        readAfterClose(root);
    }

    static void closedAllocator(BufferAllocator root) {
        root.close();
        blame(root).buffer(64);
    }

    /** For attach. Leaks 64 KiB, imports 4 KiB and cycles 1 MiB, every 10 ms, until its input ends. */
    static void server(BufferAllocator root) throws Exception {
        List<BufferAllocator> calls = new ArrayList<>();
        for (int call = 0; call < 30; call++) {
            calls.add(root.newChildAllocator("call-" + call, 0, 64 * MIB));
        }
        root.newChildAllocator("<b>old</b>", 0, Long.MAX_VALUE).buffer(32 * MIB).setZero(0, 32 * MIB);
        for (int turn = 0; System.in.available() == 0; turn++) {
            (turn == 0 ? blame(calls) : calls).get(turn % calls.size()).buffer(64 << 10);
            root.wrapForeignAllocation(foreign(4096));
            root.buffer(MIB).close();
            Thread.sleep(10);
        }
    }

    private static void borrow(ArrowBuf buffer) {
        buffer.getReferenceManager().retain();
        buffer.close();
    }

    private static InputStream batches(BufferAllocator root) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (IntVector vector = new IntVector("n", root);
                VectorSchemaRoot batch = VectorSchemaRoot.of(vector);
                ArrowWriter writer = new ArrowStreamWriter(batch, null, bytes)) {
            vector.setSafe(99, 1);
            batch.setRowCount(100);
            writer.writeBatch();
            writer.writeBatch();
        }
        return new ByteArrayInputStream(bytes.toByteArray());
    }

    private static ForeignAllocation foreign(long bytes) {
        return new ForeignAllocation(bytes, 4096) {
            @Override
            protected void release0() {}
        };
    }
}
