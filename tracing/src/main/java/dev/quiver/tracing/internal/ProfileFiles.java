package dev.quiver.tracing.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.quiver.internal.Units;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Writes a profile as three files of collapsed stacks, and one page that draws them. */
final class ProfileFiles {
    private static final String PAGE_SUFFIX = "-profile.html";

    private ProfileFiles() {}

    /** Returns the page. */
    static Path write(Path directory, String allocator, Profile profile, Sampler sampler) throws IOException {
        Map<String, Map<String, Long>> views = Map.of(
                "allocated", profile.allocated(), "peak", byStack(profile.peak()), "live", byStack(sampler.open()));
        Path page = Output.createFile(directory, PAGE_SUFFIX);
        StringBuilder data = new StringBuilder("<p>" + escape(caption(allocator, sampler.intervalBytes())) + "</p>\n");
        data.append(hidden("arrow-package", Stack.ARROW_PACKAGE));
        for (Map.Entry<String, Map<String, Long>> view : new TreeMap<>(views).entrySet()) {
            StringBuilder lines = new StringBuilder();
            view.getValue().forEach((stack, bytes) -> lines.append(stack + " " + bytes + "\n"));
            String name = page.getFileName().toString().replace(PAGE_SUFFIX, "-" + view.getKey() + ".collapsed");
            Files.writeString(page.resolveSibling(name), lines);
            data.append(hidden(view.getKey(), lines.toString()));
        }
        try (InputStream template =
                Objects.requireNonNull(ProfileFiles.class.getResourceAsStream("flame-graph.html"))) {
            return Files.writeString(page, new String(template.readAllBytes(), UTF_8).replace("<!--DATA-->", data));
        }
    }

    private static Map<String, Long> byStack(List<Sample> samples) {
        Map<String, Long> bytes = new TreeMap<>();
        for (Sample sample : samples) {
            bytes.merge(sample.stack().collapsed(), sample.weightBytes(), Long::sum);
        }
        return bytes;
    }

    private static String caption(String allocator, long intervalBytes) {
        return "Process " + ProcessHandle.current().pid() + ", allocator " + allocator + ". "
                + (intervalBytes == 0
                        ? "Every buffer was recorded."
                        : "Estimated from one sample for every " + Units.formatBytes(intervalBytes) + " allocated.");
    }

    private static String hidden(String id, String text) {
        return "<pre hidden id=\"" + id + "\">" + escape(text) + "</pre>\n";
    }

    /** Enough for an element's text; nothing of the user's goes into an attribute. */
    private static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;");
    }
}
