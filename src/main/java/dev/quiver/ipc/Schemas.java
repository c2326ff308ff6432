package dev.quiver.ipc;

import static org.apache.arrow.vector.types.pojo.Field.convertField;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Objects;
import java.util.function.IntFunction;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.FixedSizeBinary;
import org.apache.arrow.flatbuf.Int;
import org.apache.arrow.flatbuf.KeyValue;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.Timestamp;
import org.apache.arrow.flatbuf.Type;
import org.apache.arrow.flatbuf.Union;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.DictionaryUtility;
import org.jspecify.annotations.Nullable;

/** Checks a stored schema before Arrow converts it: Arrow trusts its sizes, and misreads some types silently. */
final class Schemas {
    /** About the least that a field or a key-value pair takes in the metadata, apart from its text. */
    private static final int ENTRY_BYTES = 24;

    /** Parts of a FlatBuffer may be shared. This leaves room for writers that share, and none for a bomb. */
    private static final int MAX_EXPANSION = 4;

    private long budgetBytes;

    private Schemas(int metadataBytes) {
        budgetBytes = (long) MAX_EXPANSION * metadataBytes;
    }

    /** Metadata that point outside themselves throw a runtime exception, as FlatBuffers does. */
    static Schema convert(org.apache.arrow.flatbuf.Schema stored, BufferAllocator allocator) throws Refusal {
        if (stored.endianness() != Endianness.Little) {
            throw new Refusal("is big-endian, which Arrow Java cannot read."
                    + " Read it with pyarrow, which swaps the bytes, and write it again.");
        }
        Schemas checker = new Schemas(stored.getByteBuffer().limit());
        checker.checkPairs(stored.customMetadataLength(), stored::customMetadata);
        for (int i = 0; i < length(stored.fieldsLength()); i++) {
            Field field = stored.fields(i);
            String column = Objects.toString(field.name(), "");
            checker.check(field, column, 0);
            try {
                // Arrow has many more conditions, and this finds the column that breaks one.
                createVector(convertField(field), column, Type.name(field.typeType()), allocator);
            } catch (IllegalArgumentException | IllegalStateException | UnsupportedOperationException e) {
                throw unsupported(column, Type.name(field.typeType()), e);
            }
        }
        return Schema.convertSchema(stored);
    }

    /** The field has been read by now, so whatever Arrow throws is about the type, and not about the file. */
    private static void createVector(
            org.apache.arrow.vector.types.pojo.Field field, String column, String type, BufferAllocator allocator)
            throws Refusal {
        try {
            DictionaryUtility.toMemoryFormat(field, allocator, new HashMap<>())
                    .createVector(allocator)
                    .close();
        } catch (OutOfMemoryException e) {
            throw e;
        } catch (RuntimeException e) {
            throw unsupported(column, type, e);
        }
    }

    private static Refusal unsupported(String column, String type, RuntimeException cause) {
        String why = cause instanceof ClassCastException || cause.getMessage() == null
                ? ""
                : " (" + cause.getMessage() + ")";
        return Refusal.unsupported(column, "this " + type + why, cause);
    }

    static void requireVersion(short version) throws Refusal {
        if (version < MetadataVersion.V4 || version > MetadataVersion.V5) {
            throw new Refusal("has metadata version V" + (version + 1)
                    + ", and only V4 and V5 can be read. Write it again with a current Arrow library.");
        }
    }

    private void check(Field field, String column, int depth) throws Refusal {
        if (depth > Limits.NESTING_DEPTH) {
            throw new Refusal("nests column '" + column + "' deeper than the limit of " + Limits.NESTING_DEPTH
                    + " levels. Flatten that column.");
        }
        spend(ENTRY_BYTES + bytes(field.nameAsByteBuffer()));
        checkPairs(field.customMetadataLength(), field::customMetadata);
        checkType(field, column);
        if (field.dictionary() != null && field.dictionary().indexType() != null) {
            checkInt(field.dictionary().indexType(), column);
        }
        for (int i = 0; i < length(field.childrenLength()); i++) {
            check(field.children(i), column, depth + 1);
        }
    }

    private void checkType(Field field, String column) throws Refusal {
        byte type = field.typeType();
        switch (type) {
            case Type.Int -> checkInt((Int) field.type(new Int()), column);
            case Type.Decimal -> {
                int bits = ((Decimal) field.type(new Decimal())).bitWidth();
                if (bits != 128 && bits != 256) {
                    throw Refusal.unsupported(column, bits + "-bit decimals", null);
                }
            }
            case Type.FixedSizeBinary -> {
                int width = ((FixedSizeBinary) field.type(new FixedSizeBinary())).byteWidth();
                if (width <= 0) {
                    throw Refusal.unsupported(column, "binaries of fixed size " + width, null);
                }
            }
            case Type.Timestamp -> spend(bytes(((Timestamp) field.type(new Timestamp())).timezoneAsByteBuffer()));
            case Type.Union -> checkTypeIds((Union) field.type(new Union()), column);
            default -> {
                if (type <= Type.NONE || type >= Type.names.length) {
                    throw Refusal.unsupported(column, "type number " + type, null);
                }
            }
        }
    }

    private void checkTypeIds(Union union, String column) throws Refusal {
        for (int i = 0; i < length(union.typeIdsLength()); i++) {
            spend(Integer.BYTES);
            if (union.typeIds(i) < 0 || union.typeIds(i) > Byte.MAX_VALUE) {
                throw Refusal.corrupt("column '" + column + "' has a union member with type id " + union.typeIds(i));
            }
        }
    }

    private static void checkInt(Int type, String column) throws Refusal {
        int bits = type.bitWidth();
        if (bits != 8 && bits != 16 && bits != 32 && bits != 64) {
            throw Refusal.unsupported(column, bits + "-bit integers", null);
        }
    }

    private void checkPairs(int count, IntFunction<KeyValue> pairs) throws Refusal {
        for (int i = 0; i < length(count); i++) {
            KeyValue pair = pairs.apply(i);
            spend(ENTRY_BYTES + bytes(pair.keyAsByteBuffer()) + bytes(pair.valueAsByteBuffer()));
        }
    }

    private static int length(int claimed) throws Refusal {
        if (claimed < 0) {
            throw Refusal.corrupt("its schema claims a list of " + claimed + " entries");
        }
        return claimed;
    }

    private static long bytes(@Nullable ByteBuffer text) {
        return text == null ? 0 : text.remaining();
    }

    private void spend(long bytes) throws Refusal {
        budgetBytes -= bytes;
        if (budgetBytes < 0) {
            throw Refusal.corrupt("its schema describes more than its metadata hold");
        }
    }
}
