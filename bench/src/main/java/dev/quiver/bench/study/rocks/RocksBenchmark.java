package dev.quiver.bench.study.rocks;

import dev.quiver.bench.measure.Facts;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.WallRate;
import dev.quiver.bench.study.buffers.BufferSource;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.CompilerControl;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.ThreadParams;
import org.rocksdb.RocksDBException;

/**
 * Gets and puts on a real RocksDB. Gets start from a full database and puts from an empty one. Afterwards every key
 * that was used is read once more in the same way, and its whole value is compared.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
@Fork(3)
@Warmup(iterations = 1, time = 1)
@Measurement(iterations = 3, time = 1)
public class RocksBenchmark {
    public static final String VALUES_CHECKED = "valuesChecked";
    public static final Knob<Order> ORDER = Knob.choice("--order", Order.class);

    /** The order of the keys. */
    public enum Order {
        SEQUENTIAL,
        RANDOM
    }

    @Param({Client.FRESH_ARRAY, Client.REUSED_ARRAY, BufferSource.FRESH, BufferSource.POOL})
    String allocator;

    @Param("random")
    String order;

    @Param("1000")
    int keys;

    @Param({"4096", "65536"})
    int valueBytes;

    /** How many values each thread holds on to. */
    @Param("16")
    int buffers;

    private final List<Cursor> cursors = new ArrayList<>();
    private Database database;
    private Records records;
    private @Nullable BufferSource<?> source;

    /** One thread's walk over the keys. */
    @State(Scope.Thread)
    public static class Cursor {
        private final BitSet used = new BitSet();
        private Client client;
        private SplittableRandom random;
        private boolean inOrder;
        private int keys;
        private int number;

        @Setup
        public void open(RocksBenchmark shared, ThreadParams thread) {
            client = shared.join(this);
            random = new SplittableRandom(thread.getThreadIndex());
            inOrder = ORDER.parse(shared.order) == Order.SEQUENTIAL;
            keys = shared.keys;
            number = random.nextInt(keys);
        }

        private int next() {
            number = inOrder ? (number + 1) % keys : random.nextInt(keys);
            used.set(number);
            return number;
        }
    }

    @Setup
    public void open(BenchmarkParams params) throws IOException, RocksDBException {
        boolean onHeap = allocator.equalsIgnoreCase(Client.FRESH_ARRAY) || reusesArrays();
        source = onHeap ? null : BufferSource.openPlain(allocator);
        records = new Records(valueBytes);
        database = new Database();
        if (params.getBenchmark().endsWith(".get")) {
            Client loader = new Client.OnHeap(database, records, 1, /* reuse= */ true);
            for (int number = 0; number < keys; number++) {
                loader.put(number);
            }
            database.settle();
        }
    }

    @Benchmark
    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    public ByteBuffer get(Cursor cursor, WallRate rate) throws RocksDBException {
        rate.add(1);
        return cursor.client.get(cursor.next());
    }

    @Benchmark
    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    public void put(Cursor cursor, WallRate rate) throws RocksDBException {
        rate.add(1);
        cursor.client.put(cursor.next());
    }

    @TearDown
    public synchronized void checkAndClose() throws IOException, RocksDBException {
        BitSet used = new BitSet();
        cursors.forEach(cursor -> used.or(cursor.used));
        try {
            for (int number : used.stream().toArray()) {
                records.checkWhole(number, cursors.get(0).client.get(number));
            }
        } finally {
            database.close();
        }
        Facts.report(VALUES_CHECKED, used.cardinality());
        cursors.forEach(cursor -> cursor.client.close());
        if (source != null) {
            source.close();
        }
    }

    private synchronized Client join(Cursor cursor) {
        cursors.add(cursor);
        return source == null
                ? new Client.OnHeap(database, records, buffers, reusesArrays())
                : new Client.Direct<>(database, records, buffers, source);
    }

    private boolean reusesArrays() {
        return allocator.equalsIgnoreCase(Client.REUSED_ARRAY);
    }
}
