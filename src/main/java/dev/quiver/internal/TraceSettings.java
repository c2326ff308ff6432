package dev.quiver.internal;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The {@code quiver.trace} settings. */
public record TraceSettings(Set<Mode> modes, Path directory) {
    static final List<String> KEYS = List.of("trace", "trace.dir");

    public enum Mode {
        STACKS,
        LEAKS,
        PROFILE,
        RECORD
    }

    static TraceSettings of(Values values) {
        Set<Mode> modes = EnumSet.noneOf(Mode.class);
        String text = values.text("trace");
        if (text != null && !values.is("trace", "none")) {
            for (String word : text.split("[,\\s]+", -1)) {
                if (!word.isEmpty()) {
                    modes.add(values.constant("trace", word, Mode.class));
                }
            }
        }
        String directory = values.text("trace.dir");
        try {
            return new TraceSettings(modes, Path.of(directory == null ? "" : directory));
        } catch (InvalidPathException e) {
            throw values.bad("trace.dir", "a folder");
        }
    }
}
