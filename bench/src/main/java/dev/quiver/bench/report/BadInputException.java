package dev.quiver.bench.report;

/** The user's arguments or files are at fault. The message is shown as one line, and the exit code is 2. */
public final class BadInputException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public BadInputException(String message) {
        super(message);
    }
}
