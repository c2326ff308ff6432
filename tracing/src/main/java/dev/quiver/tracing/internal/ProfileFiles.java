package dev.quiver.tracing.internal;

import dev.quiver.internal.diagnostics.Stack;
import dev.quiver.internal.text.Units;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Writes a profile as three files of collapsed stacks, and one page that draws them. */
final class ProfileFiles {
    private static final String PAGE_SUFFIX = "-profile.html";

    private ProfileFiles() {}

    /** Returns the page. */
    static Path write(Path directory, String allocator, Profile profile, Sampler sampler) throws IOException {
        Map<String, Map<String, Long>> views = Map.of(
                "allocated", profile.allocated(), "peak", byStack(profile.peak()), "live", byStack(sampler.open()));
        Path page = Output.createFile(
                directory,
                PAGE_SUFFIX,
                views.keySet().stream().map(ProfileFiles::suffix).toArray(String[]::new));
        for (Map.Entry<String, Map<String, Long>> view : views.entrySet()) {
            String name = page.getFileName().toString().replace(PAGE_SUFFIX, suffix(view.getKey()));
            Files.writeString(page.resolveSibling(name), FlameGraph.collapsed(view.getValue()));
        }
        String caption = caption(allocator, sampler.intervalBytes());
        return Files.writeString(page, FlameGraph.page(caption, Stack.ARROW_PACKAGE, views, "allocated"));
    }

    private static String suffix(String view) {
        return "-" + view + ".collapsed";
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
}
