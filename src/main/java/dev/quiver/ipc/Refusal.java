package dev.quiver.ipc;

import org.jspecify.annotations.Nullable;

/** What is wrong with an input, as a sentence that lacks its subject. The reader adds the input's name. */
final class Refusal extends Exception {
    private static final long serialVersionUID = 1L;

    Refusal(String predicate) {
        super(predicate);
    }

    Refusal(String predicate, @Nullable Throwable cause) {
        super(predicate, cause);
    }

    static Refusal truncated(String detail) {
        return new Refusal("is truncated: " + detail + ". Copy or write it again.");
    }

    static Refusal corrupt(String detail) {
        return corrupt(detail, null);
    }

    static Refusal corrupt(String detail, @Nullable Throwable cause) {
        return new Refusal("is corrupt: " + detail + ". Copy or write it again.", cause);
    }

    static Refusal unsupported(String column, String type, @Nullable Throwable cause) {
        return new Refusal(
                "has an unsupported type in column '" + column + "': Arrow Java cannot hold " + type
                        + ". Cast or drop that column when writing the file.",
                cause);
    }

    ArrowFormatException about(String input) {
        return new ArrowFormatException(input + " " + getMessage(), getCause());
    }
}
