/** Reading a file. */
@NullMarked
package dev.quiver.bench.job.read;

import org.jspecify.annotations.NullMarked;
