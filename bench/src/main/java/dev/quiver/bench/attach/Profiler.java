package dev.quiver.bench.attach;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.quiver.bench.measure.AgentJar;
import dev.quiver.bench.report.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** async-profiler, as a native agent of another JVM. It takes nothing of that heap, and cannot be unloaded. */
public final class Profiler {
    private static final String LIBRARY = "libasyncProfiler";
    private static final Map<String, String> PLATFORMS =
            Map.of("Linux amd64", "linux-x64", "Linux aarch64", "linux-arm64");

    /** It stops by itself that long after it should have been told to, in case this process is killed. */
    private static final Duration GRACE = Duration.ofSeconds(15);

    private final Target target;
    private final SharedFolder folder;
    private final String library;

    private Profiler(Target target, SharedFolder folder) throws IOException {
        this.target = target;
        this.folder = folder;
        // Two copies in one process would take each other's signals.
        Optional<String> loaded = target.loaded(LIBRARY);
        library = loaded.isPresent() ? loaded.get() : folder.share(library()).toString();
    }

    /** The flag that profiles a JVM from its start to its exit. In the file's name, {@code %p} is the process id. */
    public static String flag(String options, Path file) throws IOException {
        if (String.valueOf(file.getParent()).matches(".*[,%].*")) {
            throw new BadInputException("async-profiler cannot write to " + file.getParent()
                    + ". Set TMPDIR to a folder with no , or % in its path.");
        }
        return "-agentpath:" + library() + "=start,quiet,loglevel=error," + options + ",file=" + file;
    }

    /** Starts it in a running JVM, for at most about that time. */
    public static Profiler start(Target target, SharedFolder folder, String options, String file, Duration time)
            throws IOException, InterruptedException {
        target.checkVersion();
        Profiler profiler = new Profiler(target, folder);
        profiler.tell("start," + options + ",timeout=" + time.plus(GRACE).toSeconds() + "s,file="
                + folder.inTarget.resolve(file));
        return profiler;
    }

    /** A profile of any format but JFR is written only now, and so needs its options and file again. */
    public void stop(String options, String file) throws IOException, InterruptedException {
        tell("stop," + options + ",file=" + folder.inTarget.resolve(file));
    }

    private void tell(String command) throws IOException, InterruptedException {
        Path log = folder.here.resolve("log");
        Optional<String> failure =
                target.load(library, command + ",quiet,loglevel=error,log=" + folder.inTarget.resolve("log"));
        if (failure.isPresent()) {
            String said = Files.exists(log)
                    ? Files.readString(log, ISO_8859_1).replace("[ERROR]", "").strip()
                    : "";
            throw target.refusal("cannot run async-profiler: " + (said.isEmpty() ? failure.get() : said)
                    + (failure.get().contains("map segment") ? ". Its folder is likely mounted noexec" : ""));
        }
    }

    private static Path library() throws IOException {
        String system = System.getProperty("os.name") + " " + System.getProperty("os.arch");
        if (!PLATFORMS.containsKey(system)) {
            throw new BadInputException(
                    "This needs async-profiler, which Quiver carries for Linux on x86-64 and arm64, and not for "
                            + system + ".");
        }
        return AgentJar.keep("/" + PLATFORMS.get(system) + "/" + LIBRARY + ".so");
    }
}
