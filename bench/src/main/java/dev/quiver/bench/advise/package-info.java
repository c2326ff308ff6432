/** {@code quiver advise}: what one profile of a program says that Quiver could gain. */
@NullMarked
package dev.quiver.bench.advise;

import org.jspecify.annotations.NullMarked;
