/** Flight and C data programs written against stock Arrow alone. */
@NullMarked
package dev.quiver.consumers.flight;

import org.jspecify.annotations.NullMarked;
