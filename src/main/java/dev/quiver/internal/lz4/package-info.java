/**
 * LZ4 on native addresses, which needs no library. Start at {@link dev.quiver.internal.lz4.Lz4Codec}.
 *
 * <p>No library of Arrow's does this job. pandas and pyarrow write blocks that refer to the block before, which lz4-java
 * refuses, and which Commons Compress reads a few hundred times slower than native code.
 */
@NullMarked
package dev.quiver.internal.lz4;

import org.jspecify.annotations.NullMarked;
