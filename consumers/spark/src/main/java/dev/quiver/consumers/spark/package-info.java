/** A Spark job written against stock Spark alone. */
@NullMarked
package dev.quiver.consumers.spark;

import org.jspecify.annotations.NullMarked;
