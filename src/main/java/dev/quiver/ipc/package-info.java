/**
 * Reads Arrow IPC files and streams, by copying or by mapping. Start at {@link dev.quiver.ipc.ArrowFiles}. {@link
 * dev.quiver.ipc.FastCompression} and {@link dev.quiver.ipc.FastChannels} speed up Arrow's own readers and writers.
 */
@NullMarked
package dev.quiver.ipc;

import org.jspecify.annotations.NullMarked;
