package dev.quiver.tracing.internal;

import dev.quiver.Quiver;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Where a buffer was allocated, innermost frame first, without the tracer's own frames.
 *
 * <p>A {@code Throwable} takes a stack several times faster than its frames can be named, so callers keep one and
 * make a {@code Stack} of it only when they must.
 */
record Stack(List<StackTraceElement> frames) {
    private static final String ALLOCATOR_PACKAGE = BufferAllocator.class.getPackageName() + ".";

    /** Derived from a class, because the program may have relocated Arrow. */
    static final String ARROW_PACKAGE = ALLOCATOR_PACKAGE.replaceFirst("(?<=arrow\\.)memory\\.$", "");

    private static final String QUIVER_PACKAGE = Quiver.class.getPackageName() + ".";
    private static final List<String> LIBRARY_PACKAGES =
            List.of(ARROW_PACKAGE, QUIVER_PACKAGE + "ipc.", QUIVER_PACKAGE + "column.", "java.", "jdk.", "sun.");

    /** Enough of the user's frames to tell callers apart; a framework adds a hundred more. */
    private static final int PRINTED_USER_FRAMES = 16;

    /** Starts at the allocator's method that was called; the frames inside it are the same for every buffer. */
    static Stack of(Throwable origin) {
        List<StackTraceElement> all = List.of(origin.getStackTrace());
        int first = 0;
        while (first < all.size() && !isAllocator(all.get(first))) {
            first++;
        }
        while (first + 1 < all.size() && isAllocator(all.get(first + 1))) {
            first++;
        }
        return new Stack(all.subList(first == all.size() ? 0 : first, all.size()));
    }

    /** The user's innermost frame. */
    String site() {
        return frames.isEmpty() ? "an unknown place" : name(frames.get(siteIndex()));
    }

    /** The user's innermost frame and, if it did not ask the allocator itself, the method that did. */
    String siteAndPurpose() {
        return libraryFrames()
                .filter(frame -> !isAllocator(frame))
                .findFirst()
                .map(frame ->
                        site() + " in " + frame.getClassName().replaceFirst(".*\\.", "") + "." + frame.getMethodName())
                .orElseGet(this::site);
    }

    /** From the user's innermost frame outwards. */
    List<StackTraceElement> userFrames() {
        return frames.subList(siteIndex(), frames.size());
    }

    /** Indented lines: the user's frames, then the library's through which they came to allocate. */
    String print() {
        StringBuilder text = new StringBuilder();
        List<StackTraceElement> user = userFrames();
        user.stream().limit(PRINTED_USER_FRAMES).forEach(frame -> text.append("    at " + name(frame) + "\n"));
        if (user.size() > PRINTED_USER_FRAMES) {
            text.append("    ... " + (user.size() - PRINTED_USER_FRAMES) + " more\n");
        }
        libraryFrames().forEach(frame -> text.append("    via " + name(frame) + "\n"));
        return text.toString();
    }

    /** Outermost frame first, with semicolons. Only the site has a line number, so that callers merge in a graph. */
    String collapsed() {
        StringJoiner line = new StringJoiner(";").setEmptyValue("unknown");
        int site = siteIndex();
        for (int i = frames.size() - 1; i >= 0; i--) {
            StackTraceElement frame = frames.get(i);
            String number = i == site && frame.getLineNumber() > 0 ? ":" + frame.getLineNumber() : "";
            line.add(frame.getClassName() + "." + frame.getMethodName() + number);
        }
        return Output.printable(line.toString());
    }

    private Stream<StackTraceElement> libraryFrames() {
        return frames.stream().limit(siteIndex());
    }

    /** On a library's own thread no frame is the user's, and the whole stack stands as it is. */
    private int siteIndex() {
        for (int i = 0; i < frames.size(); i++) {
            if (LIBRARY_PACKAGES.stream().noneMatch(frames.get(i).getClassName()::startsWith)) {
                return i;
            }
        }
        return 0;
    }

    private static boolean isAllocator(StackTraceElement frame) {
        return frame.getClassName().startsWith(ALLOCATOR_PACKAGE);
    }

    private static String name(StackTraceElement frame) {
        return Output.printable(frame.toString());
    }
}
