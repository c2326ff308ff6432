/** Streams and files. */
@NullMarked
package dev.quiver.internal.io;

import org.jspecify.annotations.NullMarked;
