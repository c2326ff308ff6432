/** The settings, and the allocators that they can name. Loads no Arrow class. */
@NullMarked
package dev.quiver.internal.settings;

import org.jspecify.annotations.NullMarked;
