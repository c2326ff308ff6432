/** Reads Arrow IPC files and streams, by copying or by mapping. Start at {@link dev.quiver.ipc.ArrowFiles}. */
@NullMarked
package dev.quiver.ipc;

import org.jspecify.annotations.NullMarked;
