/** Iceberg as a program that knows nothing of Quiver. */
@NullMarked
package dev.quiver.consumers.iceberg;

import org.jspecify.annotations.NullMarked;
