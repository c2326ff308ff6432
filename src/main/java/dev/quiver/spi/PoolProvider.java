package dev.quiver.spi;

import java.util.Optional;
import java.util.Set;

/**
 * Names an allocator and makes its pools. List the class in {@code META-INF/services/dev.quiver.spi.PoolProvider}.
 */
public interface PoolProvider {
    /** What the commands must know of an allocator to choose their rows and word their advice. */
    enum Trait {
        /** Its memory counts against {@code -XX:MaxDirectMemorySize}. */
        DIRECT_BUFFERS,
        /** Its blocks can {@linkplain Block#grow grow}, so a job that builds vectors runs it under the agent. */
        GROWS,
        /** It explains a result more often than it wins, so a long run leaves it out unless it is named. */
        REFERENCE,
        /** It is not meant to be fast, so it is measured only where it is named. */
        DEBUGGING
    }

    /** What users type, in any letter case. Letters and digits. */
    String name();

    /** Makes a pool that shares nothing with any other. Quiver applies {@code fill}, {@code grow} and {@code rounding} itself. */
    Pool create(PoolSettings settings);

    /**
     * The keys of the settings that its pools obey, without {@code quiver.}. A key that Quiver does not have becomes a
     * setting, which {@link PoolSettings#text} reads; it is lower-case letters, digits and dots. A {@code limit} that is
     * not listed is refused, and so is any setting where none is listed. Of the others the user is told.
     */
    default Set<String> settings() {
        return Set.of();
    }

    /** Throws {@link dev.quiver.SettingsException} for a bad value of its own, before any program or benchmark starts. */
    default void check(PoolSettings settings) {}

    /** None unless overridden. */
    default Set<Trait> traits() {
        return Set.of();
    }

    /** A library that a program must have on its class path to use this allocator. */
    default Optional<String> needs() {
        return Optional.empty();
    }
}
