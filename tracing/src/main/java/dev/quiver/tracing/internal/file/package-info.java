/** The trace file format. The format is stable; these classes are not API. */
@NullMarked
package dev.quiver.tracing.internal.file;

import org.jspecify.annotations.NullMarked;
