package dev.quiver.agent;

import java.util.List;

/** The part of the core that works without Arrow. */
public interface Preflight {
    /** Throws {@link IllegalArgumentException} with a message for the user. */
    void checkSettings();

    /** As the settings are now, since a program may set properties before it first uses Arrow. */
    boolean isTracing();

    /** Likewise. */
    boolean isGuarding();

    /** Likewise. */
    boolean roundsExactly();

    /** Likewise: the names of the fast paths that are asked for. */
    List<String> fastPaths();

    /** Starts on whatever can be done while Arrow's classes load. */
    void arrowIsComing();

    long peakResidentBytes();

    String formatBytes(long bytes);
}
