package dev.quiver.internal.os;

/** The system refused a call. */
public final class SystemCallException extends Exception {
    private static final long serialVersionUID = 1L;

    private final int errno;

    public SystemCallException(String message, int errno) {
        super(message);
        this.errno = errno;
    }

    public int errno() {
        return errno;
    }
}
