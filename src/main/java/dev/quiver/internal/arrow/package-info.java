/**
 * All the reflection into Arrow 15 to 20. Names of classes derive from a class that is given or linked, so that they
 * follow a relocated Arrow.
 */
@NullMarked
package dev.quiver.internal.arrow;

import org.jspecify.annotations.NullMarked;
