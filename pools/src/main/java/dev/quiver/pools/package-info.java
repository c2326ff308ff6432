/** The pool of direct {@code ByteBuffer}s for programs that do not use Arrow. */
@NullMarked
package dev.quiver.pools;

import org.jspecify.annotations.NullMarked;
