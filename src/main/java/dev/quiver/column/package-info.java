/** Read-only views of vectors, as fast as raw memory and still checked. See {@link dev.quiver.column.ColumnView}. */
@NullMarked
package dev.quiver.column;

import org.jspecify.annotations.NullMarked;
