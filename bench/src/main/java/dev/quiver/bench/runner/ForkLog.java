package dev.quiver.bench.runner;

import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds, in all that JMH and a fork printed, the one line that the user needs. */
final class ForkLog {
    private static final Pattern THROWN =
            Pattern.compile("<failure>\\s+(?:[\\w.]+ExecutionException: )?(?:[\\w.$]+\\.)?(.*)");
    private static final Pattern CAUSE = Pattern.compile("(?m)^Caused by: (?:[\\w.$]+\\.)?(.*)");
    private static final Pattern EXITED = Pattern.compile("<forked VM failed with exit code (\\d+)>");
    private static final Pattern CRASH =
            Pattern.compile("(?m)^#\\s+((?:SIG[A-Z]+|EXCEPTION_\\w+)|There is insufficient memory.*)");
    private static final Pattern LAST_WORDS =
            Pattern.compile("(?s)<stdout last=[^>]*>(.*)</stdout>\\s*<stderr last=[^>]*>(.*)</stderr>");
    private static final Pattern NOT_STARTED = Pattern.compile("<(failed to invoke the VM.*)>");
    private static final Pattern NOTICE = Pattern.compile("(?m)\\bquiver: .*");

    /** 128 + SIGKILL. */
    private static final String KILLED = "137";

    /** The JVM says why it will not start in its first line or two; the rest is boilerplate. */
    private static final int LAST_WORDS_LINES = 2;

    private static final Set<String> NOTICES_SEEN = ConcurrentHashMap.newKeySet();

    private ForkLog() {}

    static void check(String log, boolean hasResults) throws TrialException {
        Optional<String> failure = thrown(log).or(() -> exited(log)).or(() -> first(NOT_STARTED, log));
        if (failure.isPresent() || !hasResults) {
            throw new TrialException(failure.orElse("the fork ended without a result"));
        }
    }

    /** Repeats what the library said in the fork, such as a fallback to small pages, once for the whole run. */
    static void passOnNotices(String log) {
        NOTICE.matcher(log)
                .results()
                .map(notice -> notice.group())
                .filter(NOTICES_SEEN::add)
                .forEach(Progress::say);
    }

    private static Optional<String> thrown(String log) {
        return first(THROWN, log)
                .map(top -> top.contains(": ") ? top : first(CAUSE, log).orElse(top));
    }

    private static Optional<String> exited(String log) {
        return first(EXITED, log)
                .map(code -> code.equals(KILLED)
                        ? "the fork was killed, most likely for lack of memory"
                        : first(CRASH, log)
                                .map(signal -> "the JVM crashed: " + signal)
                                .orElseGet(() -> "the fork ended with exit code " + code + lastWords(log)));
    }

    private static String lastWords(String log) {
        Matcher words = LAST_WORDS.matcher(log);
        String text = words.find() ? (words.group(1) + words.group(2)).strip() : "";
        return text.isEmpty() ? "" : text.lines().limit(LAST_WORDS_LINES).collect(Collectors.joining("; ", ": ", ""));
    }

    private static Optional<String> first(Pattern pattern, String log) {
        return pattern.matcher(log).results().findFirst().map(match -> match.group(1));
    }
}
