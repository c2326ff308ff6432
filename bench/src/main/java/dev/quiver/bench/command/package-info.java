/** The command line. Flags go in and one report comes out; nothing here measures. */
@NullMarked
package dev.quiver.bench.command;

import org.jspecify.annotations.NullMarked;
