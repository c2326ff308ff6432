/** The one table of changes to Arrow's code, and what makes them. It needs only ASM, since {@code attach} and {@code LeakCheck} use it too. */
@NullMarked
package dev.quiver.agent.patch;

import org.jspecify.annotations.NullMarked;
