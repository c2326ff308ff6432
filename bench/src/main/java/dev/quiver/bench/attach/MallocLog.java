package dev.quiver.bench.attach;

import static dev.quiver.internal.text.Units.formatBytes;

import dev.quiver.bench.report.Row;
import dev.quiver.internal.diagnostics.Stack;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;
import org.jspecify.annotations.Nullable;

/**
 * Follows the profiler's record of {@code malloc} and {@code free} in the JVMs that write to one folder. It holds every
 * {@code free}, so each JVM starts a new file now and then, and a finished one is added up and deleted.
 */
public final class MallocLog implements AutoCloseable {
    /** One stack for this many bytes. The profiler counts them down, so a prime keeps it out of step with a loop. */
    private static final long INTERVAL_BYTES = 65_521;

    public static final String OPTIONS = "nativemem=" + INTERVAL_BYTES + ",jfr,loop=20s";
    public static final String FILE = "%p-%n.jfr";

    private static final long POLL_SECONDS = 5;

    /** Libraries that allocate only for others. */
    private static final Pattern RUNTIME = Pattern.compile("|lib(asyncProfiler|c[.-]|stdc\\+\\+).*|ld-.*");

    /** What lies between a method and the library that it calls through {@code java.lang.foreign}. */
    private static final Pattern FOREIGN_CALL = Pattern.compile("java\\.lang\\.invoke\\.|jdk\\.internal\\.foreign\\.");

    /** Less is a few samples, and says little. */
    private static final long LEAST_NAMED_BYTES = 256 << 10;

    private static final int NAMED_LINES = 5;

    private record Line(String site, Optional<String> caller) {}

    private record Block(Line line, long bytes, Instant born) {
        long weightBytes() {
            return Math.max(bytes, INTERVAL_BYTES);
        }
    }

    private static final class Jvm {
        final Map<Long, Block> live = new HashMap<>();
        final Map<Line, Lines.Figures> allocated = new HashMap<>();
        Instant first = Instant.MAX;
        Instant last = Instant.MIN;
        boolean cutShort;
    }

    private final Path folder;
    private final Map<Long, Jvm> jvms = new TreeMap<>();
    private final ScheduledExecutorService reader = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "quiver-malloc");
        thread.setDaemon(true);
        return thread;
    });

    @SuppressWarnings("FutureReturnValueIgnored") // What one reading fails on, the last one meets again.
    public MallocLog(Path folder) {
        this.folder = folder;
        reader.scheduleWithFixedDelay(() -> read(false), POLL_SECONDS, POLL_SECONDS, TimeUnit.SECONDS);
    }

    /** Of one JVM that has stopped writing. */
    synchronized List<Row> rows() {
        read(true);
        return jvms.values().stream().flatMap(jvm -> rows(jvm).stream()).toList();
    }

    /** For {@code run}, once the command has ended. */
    public synchronized List<String> summary() {
        read(true);
        List<String> said = new ArrayList<>();
        jvms.forEach((pid, jvm) -> {
            List<Row> lines = rows(jvm).stream().limit(NAMED_LINES).toList();
            if (jvm.cutShort) {
                said.add("process " + pid + " was killed or still runs, so its last calls of malloc are not known.");
            } else if (lines.isEmpty()) {
                said.add("no line of process " + pid + " kept " + formatBytes(LEAST_NAMED_BYTES)
                        + " of malloc memory to the end.");
            }
            lines.forEach(line -> said.add("malloc memory of process " + pid
                    + (Lines.isGrowing(line) ? " grew at " : " was kept by ") + Lines.describe(line) + " at the end."));
        });
        return said;
    }

    @Override
    public void close() {
        reader.shutdown();
    }

    private static List<Row> rows(Jvm jvm) {
        Lines lines = new Lines();
        jvm.allocated.forEach((line, figures) -> lines.add(line.site, line.caller, figures));
        for (Block block : jvm.live.values()) {
            boolean early =
                    Duration.between(jvm.first, block.born).compareTo(Duration.between(block.born, jvm.last)) < 0;
            lines.add(
                    block.line.site,
                    block.line.caller,
                    new Lines.Figures(
                            block.weightBytes(),
                            early ? block.weightBytes() : 0,
                            0,
                            0,
                            1,
                            block.bytes < INTERVAL_BYTES));
        }
        return lines.rows().stream()
                .filter(line -> line.number(Lines.LIVE) >= LEAST_NAMED_BYTES)
                .toList();
    }

    /** @param all whether to take each JVM's newest file too */
    private synchronized void read(boolean all) {
        try (Stream<Path> listed = Files.list(folder)) {
            List<Path> files = listed.filter(file -> file.toString().endsWith(".jfr"))
                    .sorted(Comparator.comparingLong((Path file) -> number(file, 0))
                            .thenComparingLong(file -> number(file, 1)))
                    .toList();
            for (int index = 0; index < files.size(); index++) {
                Path file = files.get(index);
                if (all || (index + 1 < files.size() && number(files.get(index + 1), 0) == number(file, 0))) {
                    add(jvms.computeIfAbsent(number(file, 0), pid -> new Jvm()), file);
                    Files.delete(file);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long number(Path file, int index) {
        return Long.parseLong(file.getFileName().toString().split("[-.]", -1)[index]);
    }

    /** Each thread's events are in order, but not those of two, so the frees come in a second pass. */
    private static void add(Jvm jvm, Path file) {
        IdentityHashMap<RecordedStackTrace, Optional<Line>> lines = new IdentityHashMap<>();
        try {
            each(
                    file,
                    "profiler.Malloc",
                    event -> lines.computeIfAbsent(event.getStackTrace(), MallocLog::line)
                            .ifPresent(line -> allocated(jvm, event, line)));
            each(
                    file,
                    "profiler.Free",
                    event -> jvm.live.computeIfPresent(
                            event.getLong("address"),
                            (address, block) -> block.born.isAfter(event.getStartTime()) ? block : null));
        } catch (IOException e) {
            jvm.cutShort = true;
        }
    }

    private static void allocated(Jvm jvm, RecordedEvent event, Line line) {
        Block block = new Block(line, event.getLong("size"), event.getStartTime());
        jvm.live.merge(event.getLong("address"), block, BinaryOperator.maxBy(Comparator.comparing(Block::born)));
        jvm.allocated.merge(
                line,
                new Lines.Figures(0, 0, block.weightBytes(), block.weightBytes() / block.bytes, 0, false),
                Lines.Figures::plus);
        jvm.first = Collections.min(List.of(jvm.first, block.born));
        jvm.last = Collections.max(List.of(jvm.last, block.born));
    }

    private static void each(Path file, String type, Consumer<RecordedEvent> action) throws IOException {
        try (RecordingFile events = new RecordingFile(file)) {
            while (events.hasMoreEvents()) {
                RecordedEvent event = events.readEvent();
                if (event.getEventType().getName().equals(type)) {
                    action.accept(event);
                }
            }
        }
    }

    /** Empty for what the JVM takes for itself. The record has no names of source files, so each is taken to be that of its class. */
    private static Optional<Line> line(@Nullable RecordedStackTrace trace) {
        List<StackTraceElement> frames = new ArrayList<>();
        List<String> libraries = new ArrayList<>();
        for (RecordedFrame frame : trace == null ? List.<RecordedFrame>of() : trace.getFrames()) {
            String type = frame.getMethod().getType().getName();
            if (frame.getType().matches("Native|C\\+\\+|Kernel")) {
                libraries.add(type);
            } else if (!FOREIGN_CALL.matcher(type).lookingAt()) {
                frames.add(new StackTraceElement(
                        type,
                        frame.getMethod().getName(),
                        type.replaceAll(".*\\.|\\$.*", "") + ".java",
                        frame.getLineNumber() > 0 ? frame.getLineNumber() : -1));
            }
        }
        String library = libraries.stream()
                .filter(name -> !RUNTIME.matcher(name).matches())
                .findFirst()
                .orElse("an unknown library");
        if (library.startsWith("libjvm")
                && frames.stream()
                        .limit(1)
                        .noneMatch(frame -> frame.getMethodName().contains("llocateMemory"))) {
            return Optional.empty();
        }
        if (frames.isEmpty()) {
            return Optional.of(new Line("a thread of " + library, Optional.empty()));
        }
        Stack stack = Stack.ofNative(frames);
        return Optional.of(new Line(
                stack.site() + " in " + frames.get(0).getClassName().replaceFirst(".*\\.", ""), stack.caller()));
    }
}
