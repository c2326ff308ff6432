/** Leak checks for JUnit Jupiter, which the user supplies. */
@NullMarked
package dev.quiver.tracing.junit;

import org.jspecify.annotations.NullMarked;
