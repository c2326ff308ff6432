package dev.quiver.agent;

import java.util.EnumSet;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;

/** Patches the classes of the fast paths as they load, and knows which paths took effect. */
final class FastPaths {
    private final Preflight preflight;

    /** A path in one copy of Arrow is named by {@link #key}. */
    private final Set<String> patched = ConcurrentHashMap.newKeySet();

    private final Set<String> failed = ConcurrentHashMap.newKeySet();

    /** Those that the start-up line found missing. A child loader may bring them later. */
    private final Set<String> missed = ConcurrentHashMap.newKeySet();

    FastPaths(Preflight preflight) {
        this.preflight = preflight;
    }

    /** Null for a class that stays as it is. This sees every class that loads. */
    byte @Nullable [] transform(String name, byte[] classFile) {
        if (!name.contains("/vector/") && !name.contains("/compression/") && !name.contains("/flight/")) {
            return null;
        }
        String className = name.replace('/', '.');
        Set<FastHook> hooks = EnumSet.noneOf(FastHook.class);
        String arrow = null;
        for (FastHook hook : FastHook.values()) {
            String found = hook.arrowPackage(className);
            if (found != null && isWanted(hook.path) != (hook == FastHook.SLOW_LZ4)) {
                hooks.add(hook);
                arrow = found;
            }
        }
        // From Arrow 20 on, its own writer calls native LZ4, straight between its buffers too.
        if (hooks.contains(FastHook.COMPRESS)
                && !ArrowTransformer.mentions(classFile, "/FramedLZ4CompressorOutputStream")) {
            hooks.remove(FastHook.COMPRESS);
        }
        boolean moved = hooks.contains(FastHook.CLIENT)
                && name.endsWith("$Builder")
                && ArrowTransformer.mentions(classFile, "/NettyClientBuilder");
        return arrow == null || moved ? null : patch(name, classFile, hooks, arrow);
    }

    /** For the start-up line. Loads the classes that the paths patch, but initializes none. */
    String describe(ArrowLayout layout) {
        StringJoiner working = new StringJoiner(", ").setEmptyValue("none");
        StringJoiner absent = new StringJoiner(", ", " (not in this program: ", ")").setEmptyValue("");
        boolean any = false;
        for (FastPath path : FastPath.values()) {
            if (isWanted(path)) {
                any = true;
                String key = key(path, layout.arrowPackage());
                if (!loadSites(path, layout)) {
                    absent.add(path.toString());
                    missed.add(key);
                } else if (patched.contains(key) && !failed.contains(key)) {
                    working.add(path.toString());
                }
            }
        }
        return any ? "; fast paths: " + working + absent : "";
    }

    private byte @Nullable [] patch(String name, byte[] classFile, Set<FastHook> hooks, String arrow) {
        FastPath path = hooks.iterator().next().path;
        boolean onlyNotice = hooks.contains(FastHook.SLOW_LZ4);
        String key = key(path, arrow);
        String reason;
        try {
            ClassReader reader = new ClassReader(classFile);
            ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
            FastPatch patch = new FastPatch(writer, name, hooks);
            reader.accept(patch, 0);
            if (patch.placedAll()) {
                if (!onlyNotice && patched.add(key) && missed.remove(key)) {
                    Console.say("the fast path " + path + " took effect in " + arrow);
                }
                return writer.toByteArray();
            }
            reason = "lacks the code that the agent replaces";
        } catch (RuntimeException e) {
            reason = "cannot be read (" + e + ")";
        }
        if (!onlyNotice) {
            failed.add(key);
            Console.noFastPath(path, arrow, name.substring(name.lastIndexOf('/') + 1) + " " + reason);
        }
        return null;
    }

    /** Whether each hook of the path has a class to go in. */
    private static boolean loadSites(FastPath path, ArrowLayout layout) {
        for (FastHook hook : FastHook.values()) {
            boolean found = hook.path != path;
            for (String site : hook.sites) {
                found |= hook.path == path && layout.has(site);
            }
            if (!found) {
                return false;
            }
        }
        return true;
    }

    private boolean isWanted(FastPath path) {
        return preflight.fastPaths().contains(path.toString());
    }

    private static String key(FastPath path, String arrow) {
        return path + " " + arrow;
    }
}
