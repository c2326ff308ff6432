/** The agent's calls into the core. Only the payload loader defines these classes, since only it sees the core. */
@NullMarked
package dev.quiver.agent.bridge;

import org.jspecify.annotations.NullMarked;
