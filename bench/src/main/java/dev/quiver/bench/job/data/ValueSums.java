package dev.quiver.bench.job.data;

import dev.quiver.column.BinaryColumn;
import dev.quiver.column.DoubleColumn;
import dev.quiver.column.FloatColumn;
import dev.quiver.column.IntColumn;
import dev.quiver.column.LongColumn;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.OptionalLong;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.holders.NullableBigIntHolder;
import org.apache.arrow.vector.holders.NullableFloat4Holder;
import org.apache.arrow.vector.holders.NullableFloat8Holder;
import org.apache.arrow.vector.holders.NullableIntHolder;
import org.apache.arrow.vector.holders.NullableVarBinaryHolder;

/**
 * Adds up the bits of a vector's values one at a time, skipping nulls; empty for a type that it does not know. The
 * three styles give the same sum. Each loop is written out for its type, as a shared one would add a call per value.
 */
final class ValueSums {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private byte[] scratch = new byte[0];

    OptionalLong byGet(FieldVector vector) {
        int count = vector.getValueCount();
        long sum = 0;
        if (vector instanceof IntVector ints) {
            for (int i = 0; i < count; i++) {
                sum += ints.isNull(i) ? 0 : ints.get(i);
            }
        } else if (vector instanceof BigIntVector longs) {
            for (int i = 0; i < count; i++) {
                sum += longs.isNull(i) ? 0 : longs.get(i);
            }
        } else if (vector instanceof Float4Vector floats) {
            for (int i = 0; i < count; i++) {
                sum += floats.isNull(i) ? 0 : Float.floatToRawIntBits(floats.get(i));
            }
        } else if (vector instanceof Float8Vector doubles) {
            for (int i = 0; i < count; i++) {
                sum += doubles.isNull(i) ? 0 : Double.doubleToRawLongBits(doubles.get(i));
            }
        } else if (vector instanceof VarBinaryVector binaries) {
            for (int i = 0; i < count; i++) {
                byte[] value = binaries.get(i);
                sum += value == null ? 0 : sum(value, value.length);
            }
        } else {
            return OptionalLong.empty();
        }
        return OptionalLong.of(sum);
    }

    OptionalLong byHolder(FieldVector vector) {
        int count = vector.getValueCount();
        long sum = 0;
        if (vector instanceof IntVector ints) {
            NullableIntHolder holder = new NullableIntHolder();
            for (int i = 0; i < count; i++) {
                ints.get(i, holder);
                sum += holder.isSet == 0 ? 0 : holder.value;
            }
        } else if (vector instanceof BigIntVector longs) {
            NullableBigIntHolder holder = new NullableBigIntHolder();
            for (int i = 0; i < count; i++) {
                longs.get(i, holder);
                sum += holder.isSet == 0 ? 0 : holder.value;
            }
        } else if (vector instanceof Float4Vector floats) {
            NullableFloat4Holder holder = new NullableFloat4Holder();
            for (int i = 0; i < count; i++) {
                floats.get(i, holder);
                sum += holder.isSet == 0 ? 0 : Float.floatToRawIntBits(holder.value);
            }
        } else if (vector instanceof Float8Vector doubles) {
            NullableFloat8Holder holder = new NullableFloat8Holder();
            for (int i = 0; i < count; i++) {
                doubles.get(i, holder);
                sum += holder.isSet == 0 ? 0 : Double.doubleToRawLongBits(holder.value);
            }
        } else if (vector instanceof VarBinaryVector binaries) {
            NullableVarBinaryHolder holder = new NullableVarBinaryHolder();
            for (int i = 0; i < count; i++) {
                binaries.get(i, holder);
                if (holder.isSet != 0) {
                    int length = holder.end - holder.start;
                    holder.buffer.getBytes(holder.start, room(length), 0, length);
                    sum += sum(scratch, length);
                }
            }
        } else {
            return OptionalLong.empty();
        }
        return OptionalLong.of(sum);
    }

    OptionalLong byView(FieldVector vector) {
        int count = vector.getValueCount();
        long sum = 0;
        if (vector instanceof IntVector ints) {
            try (IntColumn view = IntColumn.of(ints)) {
                for (int i = 0; i < count; i++) {
                    sum += view.isNull(i) ? 0 : view.get(i);
                }
            }
        } else if (vector instanceof BigIntVector longs) {
            try (LongColumn view = LongColumn.of(longs)) {
                for (int i = 0; i < count; i++) {
                    sum += view.isNull(i) ? 0 : view.get(i);
                }
            }
        } else if (vector instanceof Float4Vector floats) {
            try (FloatColumn view = FloatColumn.of(floats)) {
                for (int i = 0; i < count; i++) {
                    sum += view.isNull(i) ? 0 : Float.floatToRawIntBits(view.get(i));
                }
            }
        } else if (vector instanceof Float8Vector doubles) {
            try (DoubleColumn view = DoubleColumn.of(doubles)) {
                for (int i = 0; i < count; i++) {
                    sum += view.isNull(i) ? 0 : Double.doubleToRawLongBits(view.get(i));
                }
            }
        } else if (vector instanceof VarBinaryVector binaries) {
            try (BinaryColumn view = BinaryColumn.of(binaries)) {
                for (int i = 0; i < count; i++) {
                    if (!view.isNull(i)) {
                        int length = view.copyTo(i, room(view.length(i)), 0);
                        sum += sum(scratch, length);
                    }
                }
            }
        } else {
            return OptionalLong.empty();
        }
        return OptionalLong.of(sum);
    }

    private byte[] room(int length) {
        if (scratch.length < length) {
            scratch = new byte[length];
        }
        return scratch;
    }

    private static long sum(byte[] bytes, int length) {
        long sum = 0;
        int at = 0;
        for (; at <= length - Long.BYTES; at += Long.BYTES) {
            sum += (long) LONGS.get(bytes, at);
        }
        for (; at < length; at++) {
            sum += bytes[at];
        }
        return sum;
    }
}
