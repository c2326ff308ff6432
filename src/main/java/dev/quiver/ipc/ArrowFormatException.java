package dev.quiver.ipc;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The input cannot be read as Arrow IPC. The message is one line that names the input, the cause and the remedy. */
public final class ArrowFormatException extends IOException {
    private static final long serialVersionUID = 1L;

    ArrowFormatException(String message, @Nullable Throwable cause) {
        // File and column names may hold line breaks and terminal escapes.
        super(message.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?"), cause);
    }
}
