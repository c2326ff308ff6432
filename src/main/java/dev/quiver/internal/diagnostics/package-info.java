/** Stacks, and where reports of leaks and misuse go. */
@NullMarked
package dev.quiver.internal.diagnostics;

import org.jspecify.annotations.NullMarked;
