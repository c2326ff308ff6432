/**
 * The {@code -javaagent}. Nothing here is API: what is public is so for the JVM and for the patched classes.
 *
 * <p>This package sits on the program's class path, so it names no class of Arrow or of Quiver's core. {@link
 * dev.quiver.agent.Agent} checks the settings and registers the transformer, whose patches call a {@link
 * dev.quiver.agent.Hook}. Each copy of Arrow that does so gets its own copy of the core, in a loader under Arrow's.
 */
@NullMarked
package dev.quiver.agent;

import org.jspecify.annotations.NullMarked;
