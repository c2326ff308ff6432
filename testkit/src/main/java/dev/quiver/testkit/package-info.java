/** The checks that every allocator passes. Extend {@link dev.quiver.testkit.AllocatorConformance}. */
@NullMarked
package dev.quiver.testkit;

import org.jspecify.annotations.NullMarked;
