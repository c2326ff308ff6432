package dev.quiver.bench.study;

/** What became of a published effect on this machine. */
public enum Verdict {
    SHOWS("still shows"),
    /** It is there, and the whole interval of our ratio lies below the published one. */
    SMALLER("shows, but smaller"),
    /** The intervals overlap. */
    NOISE("does not show beyond the noise"),
    ABSENT("does not show"),
    REVERSED("does not show: reversed"),
    NEEDS_CORES("needs more cores"),
    /** A row that it rests on failed, or was not asked for. */
    NOT_MEASURED("not measured");

    private final String words;

    Verdict(String words) {
        this.words = words;
    }

    String words() {
        return words;
    }
}
