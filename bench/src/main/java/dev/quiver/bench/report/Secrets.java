package dev.quiver.bench.report;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Keeps passwords and tokens in a command line out of reports, which get shared. It goes by their names. */
public final class Secrets {
    private static final String MASK = "***";

    private static final String NAME =
            "(?:passw(?:or)?d|passphrase|(?<![a-z])(?:pass|pwd|sig)(?![a-z])|(?:store|key)pass|secret|token|credential"
                    + "|authorization|(?<![a-z])auth(?![a-z])|(?:api|access|private|account|[._-])key(?![a-z]))[\\w.-]*";

    /** The user of a URL, up to its password. */
    private static final String URL_USER = "://[^/:@\\s]*:";

    /** A word that is a flag or a variable has the rest of it for its value. */
    private static final Pattern WHOLE = Pattern.compile("(?is)^[\\w.-]*" + NAME + "=(.+)");

    /** Inside other text a value is quoted, or ends at a separator. */
    private static final Pattern INSIDE =
            Pattern.compile("(?i)" + NAME + "\"?(?:=|: ?)(?:Bearer |Basic )?(\"[^\"]*\"|'[^']*'|[^\\s&;'\"]+)"
                    + "|(?<![\\w-])-[\\w.-]*" + NAME + " +(?!-)(\"[^\"]*\"|'[^']*'|\\S+)"
                    + "|" + URL_USER + "([^/\\s]+)(?=@)");

    /** The next word is its value. */
    private static final Pattern FLAG = Pattern.compile("(?i)-[\\w.-]*" + NAME);

    /** A shorter secret would be found inside innocent words. */
    private static final int LEAST_SEARCHED_CHARS = 4;

    private final List<String> masked = new ArrayList<>();
    private final Set<String> values = new LinkedHashSet<>();

    /** Finds those of a command. */
    public Secrets(List<String> words) {
        String previous = "";
        for (String word : words) {
            if (FLAG.matcher(previous).matches() && !word.startsWith("-")) {
                values.add(word);
                masked.add(MASK);
            } else {
                masked.add(hide(INSIDE, hide(WHOLE, word)));
            }
            previous = word;
        }
    }

    public boolean any() {
        return !values.isEmpty();
    }

    public List<String> words() {
        return masked;
    }

    /** The command as a shell would be given it, but for its secrets. */
    public String command() {
        return Text.shell(masked);
    }

    /** Text that may quote the command, such as its last words on stderr. */
    public String mask(String text) {
        String safe = hide(INSIDE, text);
        for (String value : values) {
            safe = value.length() < LEAST_SEARCHED_CHARS ? safe : safe.replace(value, MASK);
        }
        return safe;
    }

    private String hide(Pattern pattern, String text) {
        return pattern.matcher(text).replaceAll(match -> {
            int value = IntStream.rangeClosed(1, match.groupCount())
                    .filter(group -> match.start(group) >= 0)
                    .findFirst()
                    .orElseThrow();
            values.add(match.group(value));
            return Matcher.quoteReplacement(text.substring(match.start(), match.start(value)) + MASK);
        });
    }
}
