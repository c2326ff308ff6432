/** What several pools share. Not API. */
@NullMarked
package dev.quiver.pools.internal;

import org.jspecify.annotations.NullMarked;
