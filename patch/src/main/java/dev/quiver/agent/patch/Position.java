package dev.quiver.agent.patch;

/** Where in a method the handler is called. */
public enum Position {
    /** First of all. */
    ENTRY,
    /** Likewise, and the method returns the handler's answer unless that is null. */
    INSTEAD,
    /** Likewise, and the answer replaces the first operand, which is an argument. */
    ARGUMENT,
    /** Before each return. Where there is a result, that is the first operand, and the answer replaces it. */
    RETURN,
    /** The same after each call of another method. The result of a constructor is its object. */
    AFTER_CALL,
    /**
     * Around each call by which a vector allocates. Before it, the first operand is an array of the vector's allocator and
     * the fields that the site names. That answer is the second operand from then on: with the new buffer or bitmap, and
     * with the length of each copy, which the answer replaces. An exception passes null twice.
     */
    ALLOCATION,
    /** As an exception leaves the method. */
    FAILURE,
    /** Nowhere: handlers elsewhere stand in for this method, so only its body is checked. */
    NONE
}
