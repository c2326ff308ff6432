package dev.quiver.agent.jvm;

import dev.quiver.agent.Console;
import dev.quiver.agent.patch.Feature;
import dev.quiver.agent.patch.Site;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;

/** Knows which features took effect in which copy of Arrow, and tells the user. A copy is named by its memory package. */
final class Outcomes {
    private final Set<String> failed = ConcurrentHashMap.newKeySet();

    /** The fast paths that the start-up line found missing. A child loader may bring them later. */
    private final Set<String> missed = ConcurrentHashMap.newKeySet();

    void patched(Feature feature, String memory) {
        if (missed.remove(feature + memory)) {
            Console.say("the fast path " + feature + " took effect in " + ArrowLayout.parent(memory));
        }
    }

    /** Ends the JVM if the program would otherwise run without the allocator, limit or tracer that was asked for. */
    void fail(Feature feature, String memory, String reason) {
        if (!failed.add(feature + memory)
                || Set.of(Feature.IMPORTS, Feature.SLOW_LZ4, Feature.OPENERS).contains(feature)) {
            return;
        }
        if (feature.isFastPath() || feature == Feature.GROWTH) {
            Console.say((feature.isFastPath() ? "the fast path " + feature : "growth in place") + " cannot be used in "
                    + ArrowLayout.parent(memory) + ": " + reason
                    + ". Arrow's own code runs in its place. Use Arrow 15 to 20.");
            return;
        }

        String cause = "cannot patch the Arrow in " + memory + ": " + reason;
        if (Running.namesPool() || !Running.settings().asProperties().isEmpty()) {
            throw Console.stop(cause + ". Use Arrow 15 to 20, or run without the agent.");
        }
        Console.say(cause + ". It keeps its own allocator.");
    }

    boolean hasFailed(Feature feature, String memory) {
        return failed.contains(feature + memory);
    }

    /** For the start-up line. Loads the classes that the paths patch, but initializes none. */
    String describeFastPaths(ArrowLayout layout) {

        StringJoiner working = new StringJoiner(", ").setEmptyValue("none");
        StringJoiner absent = new StringJoiner(", ", " (not in this program: ", ")").setEmptyValue("");
        for (Feature path : Feature.values()) {
            if (!path.isFastPath() || !Running.wants(path)) {
                continue;
            }
            for (Site site : Site.values()) {
                if (site.feature == path) {
                    layout.find(site.className);
                }
            }
            if (layout.find(path.anchor) == null) {
                absent.add(path.toString());
                missed.add(path + layout.memoryPackage());
            } else if (!hasFailed(path, layout.memoryPackage())) {
                working.add(path.toString());
            }
        }
        return Running.settings().fastPaths().isEmpty() ? "" : "; fast paths: " + working + absent;
    }
}
