/** The {@code doctor} command. */
@NullMarked
package dev.quiver.bench.command.doctor;

import org.jspecify.annotations.NullMarked;
