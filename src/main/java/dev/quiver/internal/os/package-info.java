/** The one layer that knows the operating system and raw memory. Not API. */
@NullMarked
package dev.quiver.internal.os;

import org.jspecify.annotations.NullMarked;
