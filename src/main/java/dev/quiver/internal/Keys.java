package dev.quiver.internal;

import dev.quiver.SettingsException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The keys that exist, and how properties and environment variables spell them. */
final class Keys {
    static final String PROPERTY_PREFIX = "quiver.";
    static final String VARIABLE_PREFIX = "QUIVER_";

    /** The keys that only a pool can obey. */
    static final List<String> OF_POOLS =
            List.of("limit", "reserve", "idle", "pages", "pretouch", "fill", "chunk", "alignment");

    /** Two edits cover a dropped, doubled or swapped letter. */
    private static final int TYPO_EDITS = 2;

    private static final List<String> ALL = all();

    private Keys() {}

    /** The key behind {@code quiver.limit} or {@code limit}, in any letter case. */
    static String ofProperty(String typed) {
        String key = typed.strip().toLowerCase(Locale.ROOT);
        key = key.startsWith(PROPERTY_PREFIX) ? key.substring(PROPERTY_PREFIX.length()) : key;
        if (!ALL.contains(key)) {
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
        if (ALL.contains(key)) {
            return key;
        }
        String near = nearest(key);
        if (near != null) {
            throw unknown(typed, VARIABLE_PREFIX + near.toUpperCase(Locale.ROOT).replace('.', '_'));
        }
        return null;
    }

    private static SettingsException unknown(String typed, @Nullable String near) {
        return new SettingsException("Unknown setting '" + typed + "'. "
                + (near == null ? "The known ones are " + String.join(", ", ALL) + "." : "Did you mean " + near + "?"));
    }

    private static @Nullable String nearest(String key) {
        for (int edits = 1; edits <= TYPO_EDITS; edits++) {
            for (String known : ALL) {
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

    private static List<String> all() {
        List<String> keys = new ArrayList<>(OF_POOLS);
        keys.add("rounding");
        keys.add("fast");
        keys.addAll(TraceSettings.KEYS);
        return List.copyOf(keys);
    }
}
