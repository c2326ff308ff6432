package dev.quiver.bench.measure;

/** One subject failed. The message becomes its row, and the other subjects go on. */
public final class TrialException extends Exception {
    private static final long serialVersionUID = 1L;

    public TrialException(String why) {
        super(why);
    }
}
