package dev.quiver.internal.diagnostics;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Where something was done to a buffer or an allocator, innermost frame first, without the tracer's own frames.
 *
 * <p>A {@code Throwable} takes a stack several times faster than its frames can be named, so callers keep one and
 * make a {@code Stack} of it only when they must.
 *
 * @param arrowPackage with a last dot
 */
public record Stack(List<StackTraceElement> frames, String arrowPackage) {
    /** Derived from a class, because the program may have relocated Arrow. It may also have none. */
    public static final String ARROW_PACKAGE = arrowPackageName();

    private static final String QUIVER = "dev.quiver.";

    /** The allocators of programs without Arrow. */
    private static final Set<String> PLAIN_ALLOCATORS = Set.of(
            QUIVER + "pools.ByteBufferPool",
            QUIVER + "pools.PooledBuffer",
            QUIVER + "pools.netty.PoolByteBufAllocator",
            QUIVER + "pools.netty.BlockByteBuf");

    private static final List<String> LIBRARIES = Stream.concat(
                    // In two parts, which a relocation leaves alone: the JDBC driver lies there, around its own Arrow.
                    Stream.of("java.", "jdk.", "sun.", "org.apache.".concat("arrow.driver.")),
                    Stream.of(
                                    "Quiver",
                                    "agent.",
                                    "column.",
                                    "flight.internal.",
                                    "internal.",
                                    "ipc.",
                                    "pools.internal.",
                                    "tracing.internal.")
                            .map(QUIVER::concat))
            .toList();

    /** Flight's threads, under whatever prefix a relocation gave them. */
    private static final Pattern TRANSPORT = Pattern.compile("(^|\\.)(io\\.(grpc|netty)|com\\.google\\.common)\\.");

    /** Enough of the user's frames to tell callers apart; a framework adds a hundred more. */
    private static final int PRINTED_USER_FRAMES = 16;

    /** The start of a class's name that one project shares. */
    private static final Pattern PROJECT =
            Pattern.compile("((org\\.apache|com\\.(google|sun)|(com|io)\\.github|\\w+)\\.)?\\w+\\.");

    /** Deeper than libraries call within themselves. */
    private static final int MOST_CALLERS = 64;

    private static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.SHOW_REFLECT_FRAMES);

    public static Stack of(Throwable origin) {
        return of(List.of(origin.getStackTrace()), ARROW_PACKAGE);
    }

    /** Starts at the allocator's method that was called; the frames inside it are the same for every buffer. */
    public static Stack of(List<StackTraceElement> all, String arrowPackage) {
        Stack whole = new Stack(all, arrowPackage);
        int first = 0;
        while (first < all.size() && !whole.isAllocator(all.get(first))) {
            first++;
        }
        while (first + 1 < all.size() && whole.isAllocator(all.get(first + 1))) {
            first++;
        }
        return new Stack(all.subList(first == all.size() ? 0 : first, all.size()), arrowPackage);
    }

    /** This thread's frames as far as the user's innermost, and its {@link #caller}, so that all calls from one line are equal. */
    public static Stack toSite() {
        return WALKER.walk(stream -> {
            List<StackTraceElement> frames = new ArrayList<>();
            Iterator<StackWalker.StackFrame> each = stream.iterator();
            while (each.hasNext()) {
                StackWalker.StackFrame frame = each.next();
                if (!frames.isEmpty()
                        || !frame.getClassName().startsWith(QUIVER)
                        || !isLibrary(frame.getClassName(), ARROW_PACKAGE)) {
                    frames.add(frame.toStackTraceElement());
                }
                if (!isLibrary(frame.getClassName(), ARROW_PACKAGE)) {
                    firstOutside(frame.getClassName(), each, StackWalker.StackFrame::getClassName, ARROW_PACKAGE)
                            .ifPresent(caller -> frames.add(caller.toStackTraceElement()));
                    break;
                }
            }
            return of(frames, ARROW_PACKAGE);
        });
    }

    /** From the line that called the library whose native method is innermost. */
    public static Stack ofNative(List<StackTraceElement> all) {
        Stack whole = new Stack(all, ARROW_PACKAGE);
        boolean inLibrary = whole.hasUserFrame() && whole.siteIndex() == 0;
        return new Stack(
                all.subList(inLibrary ? whole.callerFrame().map(all::indexOf).orElse(0) : 0, all.size()),
                ARROW_PACKAGE);
    }

    /** The user's innermost frame. */
    public String site() {
        return frames.isEmpty() ? "an unknown place" : name(frames.get(siteIndex()));
    }

    /** The nearest frame beyond the site that is of another project. If the site is a library's, that is the user's line. */
    public Optional<String> caller() {
        return callerFrame().map(Stack::name);
    }

    /** The site, and its caller if it has one. */
    public String siteAndCaller() {
        return site() + caller().map(caller -> " (called from " + caller + ")").orElse("");
    }

    /** The user's innermost frame and, if it did not ask the allocator itself, the method that did. */
    public String siteAndPurpose() {
        return libraryFrames()
                .filter(frame -> !isAllocator(frame))
                .findFirst()
                .map(frame ->
                        site() + " in " + frame.getClassName().replaceFirst(".*\\.", "") + "." + frame.getMethodName())
                .orElseGet(this::site);
    }

    /** From the user's innermost frame outwards. */
    public List<StackTraceElement> userFrames() {
        return frames.subList(siteIndex(), frames.size());
    }

    /** False on a library's own thread. */
    public boolean hasUserFrame() {
        return frames.stream().anyMatch(frame -> !isLibrary(frame.getClassName(), arrowPackage));
    }

    /** Whether the user called the allocator or buffer, with no vector or reader between. */
    public boolean isDirect() {
        return hasUserFrame() && libraryFrames().allMatch(this::isAllocator);
    }

    /** Whether the user's line came to allocate through a method whose name, in lower case, starts so. */
    public boolean passes(String method) {
        return libraryFrames()
                .anyMatch(
                        frame -> frame.getMethodName().toLowerCase(Locale.ROOT).startsWith(method));
    }

    /** For memory that no allocator made: {@code mapped} or {@code imported}. */
    public Optional<String> foreignKind() {
        if (libraryFrames().anyMatch(frame -> frame.getClassName().endsWith(".ipc.MappedRange"))) {
            return Optional.of("mapped");
        }
        return frames.stream()
                .limit(1)
                .filter(frame -> frame.getMethodName().equals("wrapForeignAllocation"))
                .map(frame -> "imported")
                .findFirst();
    }

    /** How many outer frames the two have in common. */
    public int sharedCallers(Stack other) {
        int shared = 0;
        while (shared < Math.min(frames.size(), other.frames.size())
                && frames.get(frames.size() - 1 - shared).equals(other.frames.get(other.frames.size() - 1 - shared))) {
            shared++;
        }
        return shared;
    }

    /** Indented lines: the user's frames, then the library's through which they came to allocate. */
    public String print() {
        StringBuilder text = new StringBuilder();
        List<StackTraceElement> user = userFrames();
        user.stream().limit(PRINTED_USER_FRAMES).forEach(frame -> text.append("    at " + name(frame) + "\n"));
        if (user.size() > PRINTED_USER_FRAMES) {
            text.append("    ... " + (user.size() - PRINTED_USER_FRAMES) + " more\n");
            callerFrame()
                    .filter(caller -> user.indexOf(caller) >= PRINTED_USER_FRAMES)
                    .ifPresent(caller -> text.append("    among them " + name(caller) + "\n"));
        }
        libraryFrames().forEach(frame -> text.append("    via " + name(frame) + "\n"));
        return text.toString();
    }

    /** Outermost frame first, with semicolons. Only the site has a line number, so that callers merge in a graph. */
    public String collapsed() {
        StringJoiner line = new StringJoiner(";").setEmptyValue("unknown");
        int site = siteIndex();
        for (int i = frames.size() - 1; i >= 0; i--) {
            StackTraceElement frame = frames.get(i);
            String number = i == site && frame.getLineNumber() > 0 ? ":" + frame.getLineNumber() : "";
            line.add(frame.getClassName() + "." + frame.getMethodName() + number);
        }
        foreignKind().ifPresent(kind -> line.add("[" + kind + "]"));
        return Words.printable(line.toString());
    }

    private Optional<StackTraceElement> callerFrame() {
        return hasUserFrame()
                ? firstOutside(
                        frames.get(siteIndex()).getClassName(),
                        userFrames().iterator(),
                        StackTraceElement::getClassName,
                        arrowPackage)
                : Optional.empty();
    }

    /** What calls through reflection is a framework, and no user. */
    private static <F> Optional<F> firstOutside(
            String siteClass, Iterator<F> outer, Function<F, String> className, String arrowPackage) {
        Matcher project = PROJECT.matcher(siteClass);
        for (int depth = project.lookingAt() ? 0 : MOST_CALLERS; depth < MOST_CALLERS && outer.hasNext(); depth++) {
            F frame = outer.next();
            String name = className.apply(frame);
            if (name.contains(".reflect.")) {
                break;
            }
            if (!name.startsWith(project.group()) && !isLibrary(name, arrowPackage)) {
                return Optional.of(frame);
            }
        }
        return Optional.empty();
    }

    private Stream<StackTraceElement> libraryFrames() {
        return frames.stream().limit(siteIndex());
    }

    /** On a library's own thread no frame is the user's, and the allocator's caller stands in. */
    private int siteIndex() {
        for (int i = 0; i < frames.size(); i++) {
            if (!isLibrary(frames.get(i).getClassName(), arrowPackage)) {
                return i;
            }
        }
        return frames.size() > 1 && isAllocator(frames.get(0)) ? 1 : 0;
    }

    private static boolean isLibrary(String className, String arrowPackage) {
        return className.startsWith(arrowPackage)
                || PLAIN_ALLOCATORS.contains(className)
                || LIBRARIES.stream().anyMatch(className::startsWith)
                || TRANSPORT.matcher(className).find();
    }

    private boolean isAllocator(StackTraceElement frame) {
        return frame.getClassName().startsWith(arrowPackage + "memory.")
                || PLAIN_ALLOCATORS.contains(frame.getClassName());
    }

    private static String arrowPackageName() {
        try {
            return BufferAllocator.class.getPackageName().replaceFirst("[^.]*$", "");
        } catch (NoClassDefFoundError e) {
            return "org.apache.arrow.";
        }
    }

    private static String name(StackTraceElement frame) {
        return Words.printable(frame.toString());
    }
}
