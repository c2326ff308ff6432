package dev.quiver.bench.job.data;

import java.util.OptionalLong;
import org.apache.arrow.vector.FieldVector;

/** How a batch's values are read. Types that the built-in data cannot have are always read by {@link #CHECKSUM}. */
public enum ReaderStyle {
    /** Whole buffers at the speed of memory, which leaves the allocator's cost in plain sight. */
    CHECKSUM,
    /** Arrow's checked {@code get}; a binary comes as a new array. */
    GET,
    /** Arrow's holders. */
    HOLDER,
    /** The views of {@code dev.quiver.column}. */
    VIEW;

    long add(long checksum, FieldVector vector, ValueSums sums) {
        OptionalLong sum = switch (this) {
            case CHECKSUM -> OptionalLong.empty();
            case GET -> sums.byGet(vector);
            case HOLDER -> sums.byHolder(vector);
            case VIEW -> sums.byView(vector);
        };
        return sum.isPresent() ? Checksum.mix(checksum, sum.getAsLong()) : Checksum.add(checksum, vector);
    }
}
