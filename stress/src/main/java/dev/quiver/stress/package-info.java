/** Two-thread races in the pools. An outcome that a test does not list fails it. */
@NullMarked
package dev.quiver.stress;

import org.jspecify.annotations.NullMarked;
