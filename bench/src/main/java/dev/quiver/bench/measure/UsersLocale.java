package dev.quiver.bench.measure;

import java.util.Map;
import java.util.Optional;

/** {@code ./quiver} may give this JVM a locale that can name any file. The user's own programs get theirs back. */
public final class UsersLocale {
    public static final String VARIABLE = "LC_ALL";

    private UsersLocale() {}

    /** What the variable was, which is an empty text if it was not set; nothing where the script left it alone. */
    public static Optional<String> replaced() {
        return Optional.ofNullable(System.getProperty("dev.quiver.replaced." + VARIABLE));
    }

    public static void restoreIn(Map<String, String> environment) {
        replaced().ifPresent(value -> environment.compute(VARIABLE, (name, ours) -> value.isEmpty() ? null : value));
    }
}
