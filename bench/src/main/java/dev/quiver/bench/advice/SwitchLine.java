package dev.quiver.bench.advice;

import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Launcher;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Text;
import dev.quiver.internal.settings.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The last lines of advice: how to switch, in a line that a POSIX shell runs as it is. */
public final class SwitchLine {

    private SwitchLine() {}

    /** The command is the user's program; empty where it is not known, or holds a secret. */
    public static List<String> lines(Contender contender, List<String> jvmFlags, List<String> command) {
        Map<String, String> properties =
                Settings.DEFAULTS.withSpec(contender.spec()).asProperties();
        List<String> flags = new ArrayList<>(jvmFlags);
        properties.forEach((key, value) -> flags.add("-D" + key + "=" + value));
        String assignments;
        try {
            assignments = Launcher.create().assignments(contender.bare(), flags);
        } catch (IOException | BadInputException e) {
            // The measurements are still to be printed.
            return List.of("To switch, start the program with: ./quiver run --allocator "
                    + Text.shell(List.of(contender.name())) + " (" + e.getMessage() + ")");
        }
        String how =
                command.isEmpty() ? "To switch, paste this into the shell that starts your program" : "To switch, run";
        String capped = "jvm".equals(properties.get("quiver.limit")) ? "; the limit jvm keeps stock Netty's cap" : "";
        return List.of(
                how
                        + contender
                                .jar()
                                .map(jar -> "; it needs " + jar + " on its class path")
                                .orElse("") + capped + ":",
                command.isEmpty() ? "export " + assignments : assignments + " " + Text.shell(command));
    }
}
