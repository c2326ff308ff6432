package dev.quiver.internal.settings;

import dev.quiver.SettingsException;
import dev.quiver.internal.text.Units;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The text of the settings that were given, by key, read as typed values. Errors name the key as it was typed. */
final class Values {
    /** @param origin the property, variable or short key that the user wrote */
    record Given(String origin, String text) {}

    /** No share has thousands, so a comma can only be a decimal one. */
    private static final Pattern PERCENT = Pattern.compile("(\\d+(?:[.,]\\d+)?|\\.\\d+)\\h*%");

    private final Map<String, Given> given;

    Values(Map<String, Given> given) {
        this.given = given;
    }

    @Nullable
    String text(String key) {
        Given value = given.get(key);
        return value == null ? null : value.text();
    }

    /** Whether the value is that word, in any letter case. */
    boolean is(String key, String word) {
        return word.equalsIgnoreCase(text(key));
    }

    boolean flag(String key, boolean otherwise, String expected) {
        String text = text(key);
        return text == null
                ? otherwise
                : switch (text.toLowerCase(Locale.ROOT)) {
                    case "true", "yes", "on", "1" -> true;
                    case "false", "no", "off", "0" -> false;
                    default -> throw bad(key, expected);
                };
    }

    long bytes(String key, long otherwise) {
        Given value = given.get(key);
        return value == null ? otherwise : Units.parseBytes(value.origin(), value.text());
    }

    Duration time(String key, Duration otherwise) {
        Given value = given.get(key);
        return value == null ? otherwise : Units.parseTime(value.origin(), value.text());
    }

    boolean isShare(String key) {
        String text = text(key);
        return text != null && text.endsWith("%");
    }

    /** A value that ends in a percent sign, from above 0 to 1. */
    double share(String key) {
        Matcher percent = PERCENT.matcher(String.valueOf(text(key)));
        double share = percent.matches() ? Double.parseDouble(percent.group(1).replace(',', '.')) / 100 : 0;
        if (share <= 0 || share > 1) {
            throw bad(key, "above 0% and at most 100%");
        }
        return share;
    }

    <E extends Enum<E>> E choice(String key, E otherwise) {
        String text = text(key);
        return text == null ? otherwise : constant(key, text, otherwise.getDeclaringClass());
    }

    /** The constants that the value lists, with commas or spaces; {@code none} lists none. */
    <E extends Enum<E>> Set<E> constants(String key, Class<E> type) {
        Set<E> constants = EnumSet.noneOf(type);
        String text = text(key);
        if (text != null && !is(key, "none")) {
            for (String word : text.split("[,\\s]+", -1)) {
                if (!word.isEmpty()) {
                    constants.add(constant(key, word, type));
                }
            }
        }
        return constants;
    }

    /** The constant that {@code word}, all or part of the value of {@code key}, names. */
    private <E extends Enum<E>> E constant(String key, String word, Class<E> type) {
        List<String> names = new ArrayList<>();
        for (E constant : type.getEnumConstants()) {
            if (constant.name().equalsIgnoreCase(word)) {
                return constant;
            }
            names.add(constant.name().toLowerCase(Locale.ROOT));
        }
        throw bad(key, "one of " + String.join(", ", names));
    }

    SettingsException bad(String key, String expected) {
        Given value = given.getOrDefault(key, new Given("quiver." + key, ""));
        return new SettingsException(value.origin() + " is '" + value.text() + "', but must be " + expected + ".");
    }
}
