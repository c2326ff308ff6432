/** Reading a stream from an {@code InputStream}. */
@NullMarked
package dev.quiver.bench.job.stream;

import org.jspecify.annotations.NullMarked;
