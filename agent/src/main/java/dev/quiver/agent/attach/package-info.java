/**
 * Looks inside a running JVM, for {@code quiver attach} and for the last line of {@code quiver run}.
 *
 * <p>It reaches Arrow and Quiver by name and reflection, so it needs to know neither their versions nor their loaders.
 * All but {@link dev.quiver.agent.attach.Attach} runs in a loader of its own, and speaks in the JDK's collections.
 */
@NullMarked
package dev.quiver.agent.attach;

import org.jspecify.annotations.NullMarked;
