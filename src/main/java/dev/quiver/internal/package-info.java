/** Shared by Quiver's modules. Not API: anything here may change. */
@NullMarked
package dev.quiver.internal;

import org.jspecify.annotations.NullMarked;
