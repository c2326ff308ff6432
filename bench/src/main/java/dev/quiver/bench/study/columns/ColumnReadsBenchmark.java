package dev.quiver.bench.study.columns;

import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.study.columns.Accessors.Boxed;
import dev.quiver.bench.study.columns.Accessors.Raw;
import dev.quiver.column.IntColumn;
import dev.quiver.internal.os.RawMemory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.holders.NullableIntHolder;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Sums one vector of 10,000 ints in each way, in nanoseconds per value. A wrong sum fails the benchmark. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(ColumnReadsBenchmark.VALUES)
@Fork(3)
@Warmup(iterations = 1, time = 1)
@Measurement(iterations = 3, time = 300, timeUnit = TimeUnit.MILLISECONDS)
public class ColumnReadsBenchmark {
    public static final int VALUES = 10_000;

    /** Nulls in the batch, evenly spaced. */
    @Param({"0", "1"})
    public int nulls;

    @Param("Unsafe")
    public String allocator;

    private BufferAllocator root;
    private IntVector vector;
    /** Not the constant: no real loop knows its length when it is compiled. */
    private int size;

    private long expected;
    private Raw raw;
    private Boxed[] overByteBuffers;
    private Boxed[] overAddresses;
    private int turn;

    @Setup
    public void fill() {
        root = Contender.of(allocator).open();
        vector = new IntVector("n", root);
        size = VALUES;
        vector.allocateNew(size);
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < size; i++) {
            vector.set(i, random.nextInt());
        }
        for (int i = 1; i <= nulls; i++) {
            // Zeroed, so that the raw loop, which looks at no nulls, has the same sum.
            vector.set(i * size / (nulls + 1), 0);
            vector.setNull(i * size / (nulls + 1));
        }
        vector.setValueCount(size);
        ByteBuffer data = bytes(vector.getDataBuffer());
        for (int i = 0; i < size; i++) {
            expected += data.getInt(i * Integer.BYTES);
        }
        raw = new Raw(vector.getValidityBufferAddress(), vector.getDataBufferAddress());
        overByteBuffers = Accessors.overByteBuffers(bytes(vector.getValidityBuffer()), data);
        overAddresses = Accessors.overAddresses(raw);
    }

    @TearDown
    public void close() {
        vector.close();
        root.close();
    }

    @Benchmark
    public long megamorphicByteBuffer() {
        return boxed(overByteBuffers);
    }

    @Benchmark
    public long megamorphicUnsafe() {
        return boxed(overAddresses);
    }

    @Benchmark
    public long monomorphicBoxed() {
        long sum = 0;
        for (int i = 0; i < size; i++) {
            Integer value = raw.get(i);
            if (value != null) {
                sum += value;
            }
        }
        return checked(sum);
    }

    @Benchmark
    public long unsafe() {
        long sum = 0;
        for (int i = 0; i < size; i++) {
            if (raw.isSet(i)) {
                sum += raw.getInt(i);
            }
        }
        return checked(sum);
    }

    @Benchmark
    public long vectorGet() {
        long sum = 0;
        for (int i = 0; i < size; i++) {
            if (!vector.isNull(i)) {
                sum += vector.get(i);
            }
        }
        return checked(sum);
    }

    @Benchmark
    public long holder() {
        NullableIntHolder holder = new NullableIntHolder();
        long sum = 0;
        for (int i = 0; i < size; i++) {
            vector.get(i, holder);
            if (holder.isSet != 0) {
                sum += holder.value;
            }
        }
        return checked(sum);
    }

    @Benchmark
    public long handWritten() {
        long sum = 0;
        for (int start = 0; start < size; start += Integer.SIZE) {
            int word = raw.validityWord(start / Integer.SIZE);
            if (word == -1) {
                for (int bit = 0; bit < Integer.SIZE; bit++) {
                    sum += raw.getInt(start + bit);
                }
            } else {
                for (; word != 0; word &= word - 1) {
                    sum += raw.getInt(start + Integer.numberOfTrailingZeros(word));
                }
            }
        }
        return checked(sum);
    }

    /** Making and closing the view is part of the time, here and below. */
    @Benchmark
    public long view() {
        long sum = 0;
        try (IntColumn column = IntColumn.of(vector)) {
            for (int i = 0; i < column.size(); i++) {
                if (!column.isNull(i)) {
                    sum += column.get(i);
                }
            }
        }
        return checked(sum);
    }

    @Benchmark
    public long viewRuns() {
        try (IntColumn column = IntColumn.of(vector)) {
            return checked(column.sum());
        }
    }

    @Benchmark
    public long rawLoop() {
        long address = raw.dataAddress();
        long sum = 0;
        for (int i = 0; i < size; i++) {
            sum += RawMemory.getInt(address + (long) i * Integer.BYTES);
        }
        return checked(sum);
    }

    private long boxed(Boxed[] kinds) {
        turn = (turn + 1) % Accessors.KINDS;
        Boxed column = kinds[turn];
        long sum = 0;
        for (int i = 0; i < size; i++) {
            Integer value = column.get(i);
            if (value != null) {
                sum += value;
            }
        }
        return checked(sum);
    }

    private long checked(long sum) {
        if (sum != expected) {
            throw new IllegalStateException("The sum is " + sum + ", not " + expected);
        }
        return sum;
    }

    private static ByteBuffer bytes(ArrowBuf buffer) {
        return buffer.nioBuffer().order(ByteOrder.LITTLE_ENDIAN);
    }
}
