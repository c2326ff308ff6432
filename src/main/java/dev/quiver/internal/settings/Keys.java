package dev.quiver.internal.settings;

import dev.quiver.SettingsException;
import dev.quiver.spi.PoolProvider;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The keys that exist, and how properties and environment variables spell them. */
public final class Keys {
    static final String PROPERTY_PREFIX = "quiver.";
    static final String VARIABLE_PREFIX = "QUIVER_";

    /** The keys that Quiver parses, and leaves to a pool to obey. Providers add their own. */
    private static final List<String> OF_POOLS = List.of("limit", "reserve", "idle", "pages", "pretouch");

    /** Quiver applies these itself, but only to a pool. */
    private static final List<String> OF_ANY_POOL = List.of("fill", "grow");

    /** Two edits cover a dropped, doubled or swapped letter. */
    private static final int TYPO_EDITS = 2;

    private static final List<String> OF_ANY_ALLOCATOR = ofAnyAllocator();

    private Keys() {}

    /** The key behind {@code quiver.limit} or {@code limit}, in any letter case. */
    public static String ofProperty(String typed) {
        String key = typed.strip().toLowerCase(Locale.ROOT);
        key = key.startsWith(PROPERTY_PREFIX) ? key.substring(PROPERTY_PREFIX.length()) : key;
        if (!exists(key)) {
            String near = nearest(key);
            throw unknown(typed, near == null ? null : PROPERTY_PREFIX + near);
        }
        return key;
    }

    /** The key behind {@code QUIVER_LIMIT}. Other programs share the environment, so only a near miss is an error. */
    static @Nullable String ofVariable(String typed) {
        String key = typed.substring(VARIABLE_PREFIX.length())
                .toLowerCase(Locale.ROOT)
                .replace('_', '.');
        if (exists(key)) {
            return key;
        }
        String near = nearest(key);
        if (near != null) {
            throw unknown(typed, VARIABLE_PREFIX + near.toUpperCase(Locale.ROOT).replace('.', '_'));
        }
        return null;
    }

    /** The properties of those keys that do nothing under that allocator, each with the allocators that obey it. */
    static List<String> unusedBy(String allocator, Collection<String> keys) {
        List<String> unused = new ArrayList<>();
        for (String key : keys) {
            if (!isObeyed(allocator, key)) {
                List<String> others = new ArrayList<>();
                for (PoolProvider provider : Allocators.providers().values()) {
                    if (obeys(provider, key)) {
                        others.add(provider.name());
                    }
                }
                unused.add(
                        PROPERTY_PREFIX + key + (others.isEmpty() ? "" : " (for " + String.join(", ", others) + ")"));
            }
        }
        return unused;
    }

    /** Whether a setting does anything under the allocator of that canonical name. */
    public static boolean isObeyed(String allocator, String key) {
        return OF_ANY_ALLOCATOR.contains(key) || obeys(Allocators.provider(allocator), key);
    }

    private static boolean obeys(@Nullable PoolProvider provider, String key) {
        return provider != null
                && (OF_ANY_POOL.contains(key) || provider.settings().contains(key));
    }

    /** Finding the providers takes a while, so they come last. */
    private static boolean exists(String key) {
        return OF_POOLS.contains(key)
                || OF_ANY_POOL.contains(key)
                || OF_ANY_ALLOCATOR.contains(key)
                || all().contains(key);
    }

    private static SettingsException unknown(String typed, @Nullable String near) {
        return new SettingsException(
                "Unknown setting '" + typed + "'. " + (near == null ? "" : "Did you mean " + near + "? ")
                        + "The known ones are " + String.join(", ", all()) + ".");
    }

    private static @Nullable String nearest(String key) {
        Set<String> all = all();
        for (int edits = 1; edits <= TYPO_EDITS; edits++) {
            for (String known : all) {
                // Four letters are one edit from too many real words: "file" is no slip for "fill" or "idle".
                if (known.length() > 4 && within(key, known, edits)) {
                    return known;
                }
            }
        }
        return null;
    }

    private static boolean within(String a, String b, int edits) {
        if (a.isEmpty() || b.isEmpty()) {
            return a.length() + b.length() <= edits;
        }
        if (a.charAt(0) == b.charAt(0)) {
            return within(a.substring(1), b.substring(1), edits);
        }
        return edits > 0
                && (within(a.substring(1), b, edits - 1)
                        || within(a, b.substring(1), edits - 1)
                        || within(a.substring(1), b.substring(1), edits - 1));
    }

    private static Set<String> all() {
        Set<String> keys = new LinkedHashSet<>(OF_POOLS);
        keys.addAll(OF_ANY_POOL);
        keys.addAll(OF_ANY_ALLOCATOR);
        for (PoolProvider provider : Allocators.providers().values()) {
            for (String key : new TreeSet<>(provider.settings())) {
                if (!key.matches("[a-z][a-z0-9.]*")) {
                    throw new SettingsException(provider.getClass().getName() + " declares the setting '" + key
                            + "', but a key is lower-case letters, digits and dots.");
                }
                keys.add(key);
            }
        }
        return keys;
    }

    private static List<String> ofAnyAllocator() {
        List<String> keys = new ArrayList<>(List.of("rounding", "fast"));
        keys.addAll(TraceSettings.KEYS);
        return List.copyOf(keys);
    }
}
