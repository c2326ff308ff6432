package dev.quiver.ipc;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Makes nested types and fills their vectors, as a Java program would. */
record RandomColumn(Random random, double nullShare) {
    private static final List<ArrowType> LEAVES = List.of(
            ArrowType.Bool.INSTANCE,
            new ArrowType.Int(32, true),
            ArrowType.Binary.INSTANCE,
            ArrowType.LargeBinary.INSTANCE,
            ArrowType.BinaryView.INSTANCE);
    private static final List<ArrowType> NESTED = List.of(
            ArrowType.List.INSTANCE,
            ArrowType.LargeList.INSTANCE,
            new ArrowType.FixedSizeList(2),
            ArrowType.Struct.INSTANCE);

    Field field(String name, int depth) {
        if (depth == 0 || random.nextInt(5) == 0) {
            return Field.nullable(name, LEAVES.get(random.nextInt(LEAVES.size())));
        }
        ArrowType type = NESTED.get(random.nextInt(NESTED.size()));
        List<Field> children = type instanceof ArrowType.Struct
                ? List.of(field("a", depth - 1), field("b", depth - 1))
                : List.of(field("item", depth - 1));
        return new Field(name, FieldType.nullable(type), children);
    }

    /** Sets that row, or leaves it null, and returns it in the notation of {@link Values}. */
    String set(FieldVector vector, int row) {
        if (random.nextDouble() < nullShare) {
            return "null";
        } else if (vector instanceof BitVector bits) {
            boolean value = random.nextBoolean();
            bits.setSafe(row, value ? 1 : 0);
            return String.valueOf(value);
        } else if (vector instanceof IntVector ints) {
            int value = random.nextInt();
            ints.setSafe(row, value);
            return HexFormat.of().toHexDigits(Integer.reverseBytes(value));
        } else if (vector instanceof VariableWidthFieldVector binaries) {
            byte[] value = new byte[random.nextInt(3) * 10];
            random.nextBytes(value);
            binaries.setSafe(row, value);
            return HexFormat.of().formatHex(value);
        } else if (vector instanceof StructVector struct) {
            struct.setIndexDefined(row);
            return "{" + set(struct.getChild("a"), row) + "," + set(struct.getChild("b"), row) + "}";
        } else if (vector instanceof FixedSizeListVector list) {
            return items(list.getDataVector(), list.startNewValue(row), list.getListSize());
        }
        int length = random.nextInt(3);
        if (vector instanceof LargeListVector list) {
            String items = items(list.getDataVector(), (int) list.startNewValue(row), length);
            list.endValue(row, length);
            return items;
        }
        ListVector list = (ListVector) vector;
        String items = items(list.getDataVector(), list.startNewValue(row), length);
        list.endValue(row, length);
        return items;
    }

    private String items(FieldVector vector, int start, int length) {
        List<String> items = new ArrayList<>();
        for (int row = start; row < start + length; row++) {
            items.add(set(vector, row));
        }
        return "[" + String.join(",", items) + "]";
    }
}
