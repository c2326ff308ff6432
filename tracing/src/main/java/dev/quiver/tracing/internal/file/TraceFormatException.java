package dev.quiver.tracing.internal.file;

import java.io.IOException;

/** A file that cannot be read as a trace. The message is one line, for the user. */
public final class TraceFormatException extends IOException {
    private static final long serialVersionUID = 1L;

    TraceFormatException(String message) {
        super(message);
    }
}
