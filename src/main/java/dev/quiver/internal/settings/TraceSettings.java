package dev.quiver.internal.settings;

import dev.quiver.internal.diagnostics.Verdict;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/**
 * The {@code quiver.trace} settings.
 *
 * @param sampleBytes the mean distance between samples; 0 records every buffer
 * @param stackCount how many allocations {@code stacks} prints a stack for
 * @param minBytes the smallest allocation that {@code stacks} prints
 * @param maxBytes the largest allocation that {@code stacks} prints
 * @param implied whether these come with Guard or {@code --fail-on-leak}, and nobody asked for them
 */
public record TraceSettings(
        Set<Mode> modes,
        Path directory,
        long sampleBytes,
        int stackCount,
        long minBytes,
        long maxBytes,
        boolean implied) {
    /** Enough to see a pattern repeat, and few enough to scroll through. */
    public static final int DEFAULT_STACK_COUNT = 10;

    static final List<String> KEYS =
            List.of("trace", "trace.dir", "trace.sample", "trace.stacks", "trace.min", "trace.max");

    /** A stack costs a few microseconds, which this spreads over 2,000 buffers of 1 KiB. */
    private static final long DEFAULT_SAMPLE_BYTES = 2 << 20;

    public enum Mode {
        STACKS,
        LEAKS,
        PROFILE,
        RECORD,
        JMX,
        JFR
    }

    /** @param guarded whether Guard runs under the agent, where it traces every buffer for leaks unless told otherwise */
    static TraceSettings of(Values values, boolean guarded) {
        Set<Mode> modes = values.constants("trace", Mode.class);
        boolean implied = Verdict.isWanted() ? modes.isEmpty() : guarded && values.text("trace") == null;
        if (implied || Verdict.isWanted()) {
            modes.add(Mode.LEAKS);
        }
        long minBytes = values.bytes("trace.min", 0);
        long maxBytes = values.bytes("trace.max", Long.MAX_VALUE);
        if (maxBytes < minBytes) {
            throw values.bad("trace.max", "at least quiver.trace.min");
        }
        return new TraceSettings(
                modes,
                directory(values, !modes.isEmpty() && !implied),
                values.is("trace.sample", "all") ? 0 : values.bytes("trace.sample", guarded ? 0 : DEFAULT_SAMPLE_BYTES),
                stackCount(values),
                minBytes,
                maxBytes,
                implied);
    }

    private static int stackCount(Values values) {
        String text = values.text("trace.stacks");
        if (text != null && !text.matches("\\d{1,9}")) {
            throw values.bad("trace.stacks", "a count of allocations, such as 10");
        }
        return text == null ? DEFAULT_STACK_COUNT : Integer.parseInt(text);
    }

    /** Checked now, because a profile is written at exit, when a mistake would cost the whole run. */
    private static Path directory(Values values, boolean needed) {
        String text = values.text("trace.dir");
        if (text == null) {
            return Path.of("");
        }
        try {
            // No shell expands the tilde in -Dquiver.trace.dir=~/traces.
            boolean atHome = text.equals("~") || text.startsWith("~/");
            Path directory = Path.of(atHome ? System.getProperty("user.home") + text.substring(1) : text);
            if (!needed || canWriteIn(directory.toAbsolutePath())) {
                return directory;
            }
        } catch (InvalidPathException e) {
            throw values.bad("trace.dir", "a folder");
        }
        throw values.bad("trace.dir", "a folder that this user can create or write to");
    }

    private static boolean canWriteIn(Path directory) {
        Path parent = directory.getParent();
        if (parent != null && !Files.exists(directory)) {
            return canWriteIn(parent);
        }
        return Files.isDirectory(directory) && Files.isWritable(directory);
    }
}
