/** The command line. */
@NullMarked
package dev.quiver.bench;

import org.jspecify.annotations.NullMarked;
