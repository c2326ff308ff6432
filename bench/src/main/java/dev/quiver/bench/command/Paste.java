package dev.quiver.bench.command;

import dev.quiver.bench.job.program.Launcher;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Text;
import dev.quiver.internal.Allocators;
import dev.quiver.internal.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The last lines of advice: how to switch, in a line that a POSIX shell runs as it is. */
final class Paste {
    /** A limit that no program that ran on stock Netty has passed. */
    static final String NETTYS_CAP = "jvm";

    private Paste() {}

    /**
     * @param limit for a pool whose name gives none
     * @param command the user's program; empty where it is not known, or holds a secret
     */
    static List<String> lines(String allocator, String limit, List<String> jvmFlags, List<String> command) {
        Contender contender = Contender.of(allocator);
        Settings settings = Settings.DEFAULTS.withSpec(contender.spec());
        Map<String, String> properties = new LinkedHashMap<>(settings.asProperties());
        if (!contender.isArrowsOwn()) {
            properties.putIfAbsent("quiver.limit", limit);
        }
        List<String> flags = new ArrayList<>(jvmFlags);
        properties.forEach((key, value) -> flags.add("-D" + key + "=" + value));
        String assignments;
        try {
            assignments = Launcher.create().assignments(new Contender(contender.base(), ""), flags);
        } catch (IOException | BadInputException e) {
            // The measurements are still to be printed.
            return List.of("To switch, start the program with: ./quiver run --allocator "
                    + Text.shell(List.of(allocator)) + " (" + e.getMessage() + ")");
        }
        String how =
                command.isEmpty() ? "To switch, paste this into the shell that starts your program" : "To switch, run";
        String capped =
                NETTYS_CAP.equals(properties.get("quiver.limit")) ? "; the limit jvm keeps stock Netty's cap" : "";
        return List.of(
                how
                        + needs(contender)
                                .map(jar -> "; it needs " + jar + " on its class path")
                                .orElse("") + capped + ":",
                command.isEmpty() ? "export " + assignments : assignments + " " + Text.shell(command));
    }

    private static Optional<String> needs(Contender contender) {
        return switch (contender.manager()) {
            case Allocators.UNSAFE -> Optional.of("arrow-memory-unsafe");
            case "NettyPooled", "NettyAdaptive" -> Optional.of("netty-buffer 4.2");
            default -> Optional.empty();
        };
    }
}
