package dev.quiver.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Tells what kind of file a user has named for output, so that a slip of the hand does not destroy one of another. */
public final class FileKinds {
    private static final int START_BYTES = 1024;

    private FileKinds() {}

    /** Whether the file holds nothing to lose, or starts as the pattern says, after any white space. */
    public static boolean isEmptyOrStartsAs(Path file, String pattern) throws IOException {
        if (!Files.isRegularFile(file)) {
            return true;
        }
        try (InputStream in = Files.newInputStream(file)) {
            String start = new String(in.readNBytes(START_BYTES), UTF_8);
            return start.isEmpty()
                    || Pattern.compile("(?is)\\uFEFF?\\s*(?:" + pattern + ")")
                            .matcher(start)
                            .lookingAt();
        }
    }

    /** Every binary format has a control byte early on. */
    public static boolean isEmptyOrText(Path file) throws IOException {
        return isEmptyOrStartsAs(file, "[^\\x00-\\x08]*\\z");
    }
}
