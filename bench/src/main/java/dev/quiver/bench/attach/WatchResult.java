package dev.quiver.bench.attach;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.quiver.bench.measure.AgentJar;
import dev.quiver.bench.measure.Cleanup;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What the agent saw in a visit, or one row of that. Its {@code Visit} says how the two speak. */
public record WatchResult(Map<?, ?> fields) {
    private static final long POLL_MILLIS = 20;

    /** Beyond the watch: a search, two pauses for patching, and a walk of the page tables, on a struggling JVM. */
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    /** After Ctrl-C, gives what was seen until then. {@code begun} is run once the target has let the watch start. */
    public static WatchResult of(Target target, Duration time, Runnable begun)
            throws IOException, InterruptedException {
        try (SharedFolder folder = new SharedFolder(target);
                FileChannel alive = FileChannel.open(folder.here.resolve("alive"), CREATE_NEW, WRITE)) {
            Cleanup.expectResults();
            alive.lock();
            Files.writeString(folder.here.resolve("millis"), Long.toString(time.toMillis()));
            Path jar = folder.share(AgentJar.extract());
            target.load("instrument", jar + "=" + jar + "\n" + folder.inTarget).ifPresent(why -> {
                throw target.refusal("does not allow attaching (" + why + ")");
            });
            WatchResult seen = await(target, folder.here, time.plus(PATIENCE), begun);
            if (seen.fields.containsKey("refusal")) {
                throw target.refusal(seen.text("refusal"));
            }
            return seen;
        }
    }

    public long number(String key) {
        return ((Number) get(key)).longValue();
    }

    public boolean is(String key) {
        return (Boolean) get(key);
    }

    public String text(String key) {
        return get(key).toString();
    }

    public WatchResult part(String key) {
        return new WatchResult((Map<?, ?>) get(key));
    }

    public <T> List<T> list(String key, Class<T> type) {
        return ((List<?>) get(key)).stream().map(type::cast).toList();
    }

    public List<WatchResult> rows(String key) {
        return ((List<?>) get(key))
                .stream().map(row -> new WatchResult((Map<?, ?>) row)).toList();
    }

    private Object get(String key) {
        return Objects.requireNonNull(fields.get(key), key);
    }

    private static WatchResult await(Target target, Path folder, Duration longest, Runnable begun)
            throws IOException, InterruptedException {
        Path result = folder.resolve("result");
        for (long startNanos = System.nanoTime(); !Files.exists(result); Thread.sleep(POLL_MILLIS)) {
            if (!target.isAlive()) {
                throw target.refusal("ended while it was watched");
            }
            if (System.nanoTime() - startNanos > longest.toNanos()) {
                throw target.refusal("did not answer. It may be out of memory, or paused");
            }
            if (Files.deleteIfExists(folder.resolve("begun"))) {
                begun.run();
            }
            if (Cleanup.interrupted()) {
                Files.write(folder.resolve("stop"), new byte[0]);
            }
        }
        try (ObjectInputStream in = new ObjectInputStream(new BufferedInputStream(Files.newInputStream(result)))) {
            in.setObjectInputFilter(ObjectInputFilter.Config.createFilter("java.lang.*;java.util.*;!*"));
            return new WatchResult((Map<?, ?>) in.readObject());
        } catch (ClassNotFoundException e) {
            throw new IOException(e);
        }
    }
}
