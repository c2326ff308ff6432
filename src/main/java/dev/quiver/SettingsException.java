package dev.quiver;

/** A setting or allocator name that cannot be used. The message is one line that names it. */
public final class SettingsException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    /** Says which setting is wrong, and what would be right. */
    public SettingsException(String message) {
        super(message);
    }
}
