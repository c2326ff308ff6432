package dev.quiver.spi;

/** What the caller knows of how a buffer will be used. A buffer without one is written whole, and keeps its size. */
public enum Hint {
    /** Much of it may never be written, as in the data of a new text vector. */
    SPARSE,

    /** It replaces a smaller one, is written whole at once, and may well be asked to {@link Block#grow}. */
    GROWING,

    /** The same, but its end may never be written. */
    GROWING_SPARSE;

    /** Whether part of the buffer may never be written. */
    public boolean isSparse() {
        return this != GROWING;
    }

    /** Whether the buffer may well be asked to grow. */
    public boolean isGrowing() {
        return this != SPARSE;
    }
}
