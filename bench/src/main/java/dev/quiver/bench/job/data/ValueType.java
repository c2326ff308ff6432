package dev.quiver.bench.job.data;

import org.apache.arrow.vector.types.Types.MinorType;

/** The types that the built-in data can have. */
public enum ValueType {
    INT(MinorType.INT, Integer.BYTES),
    LONG(MinorType.BIGINT, Long.BYTES),
    FLOAT(MinorType.FLOAT4, Float.BYTES),
    DOUBLE(MinorType.FLOAT8, Double.BYTES),
    BINARY(MinorType.VARBINARY, 1024),
    /** The columns of {@link Orders}, each with a type and a size of its own. */
    MIXED(MinorType.NULL, 0);

    final MinorType arrowType;

    /** For binaries, the default. */
    final int valueBytes;

    ValueType(MinorType arrowType, int valueBytes) {
        this.arrowType = arrowType;
        this.valueBytes = valueBytes;
    }
}
