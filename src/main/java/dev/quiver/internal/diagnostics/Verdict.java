package dev.quiver.internal.diagnostics;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.quiver.internal.text.FactLine;
import dev.quiver.internal.text.Notices;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.stream.Collectors;

/** What a JVM tells {@code run --fail-on-leak}: a line in a file named for its process, at once, since it may be killed. */
public enum Verdict {
    /** A leak check has begun. Each is followed by an {@link #ENDED}, unless the JVM dies first. */
    BEGUN,
    ENDED,
    FAILED;

    /** The folder for the files. Setting it turns the leak check on, whatever else is traced. */
    public static final String PROPERTY = "dev.quiver.verdicts";

    /** What is wrong, how much, and the first line of the user's. */
    private static final int REPORT_LINES = 3;

    public static boolean isWanted() {
        return System.getProperty(PROPERTY) != null;
    }

    public void tell(String report) {
        if (!isWanted()) {
            return;
        }
        String line = FactLine.of(name(), report.lines().limit(REPORT_LINES).collect(Collectors.joining("\t"))) + "\n";
        // Not a channel, which would close when the program's thread is interrupted.
        try (OutputStream out = new FileOutputStream(
                new File(
                        System.getProperty(PROPERTY),
                        Long.toString(ProcessHandle.current().pid())),
                true)) {
            out.write(line.getBytes(UTF_8));
        } catch (IOException e) {
            Notices.once("--fail-on-leak cannot be told what this JVM finds (" + e + ").");
        }
    }
}
