package dev.quiver.bench.attach;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.quiver.bench.measure.Programs;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Text;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A JVM that may be attached to. Attaching starts with a SIGQUIT, which ends any other program, so it is checked first. */
public final class Target {
    /** The folder that attaching itself uses, so every target has it. */
    static final Path TMP = Path.of("/tmp");

    private static final int OLDEST_JDK = 17;
    private static final Pattern JDK = Pattern.compile("(?m)^JDK (\\d+)");

    /** The bit of SIGQUIT in a mask of signals. */
    private static final long SIGQUIT = 1 << 2;

    private final long pid;
    private final Path proc;
    private final AttachSocket socket;

    /** Throws {@link BadInputException} with the cause. */
    public Target(long pid) throws IOException {
        this.pid = pid;
        proc = Path.of("/proc", Long.toString(pid));
        if (!Files.isReadable(Path.of("/proc/self/smaps"))) {
            throw new BadInputException(
                    "Looking at a process needs Linux, whose /proc says where a process's memory is.");
        }
        try {
            String[] pids = status("NSpid").split("\\s+", -1);
            socket = new AttachSocket(pid, seenFromHere(TMP), pids[pids.length - 1]);
            check();
        } catch (NoSuchFileException e) {
            throw refusal("does not exist");
        } catch (AccessDeniedException e) {
            throw refusal("does not let this user read its memory map");
        }
    }

    public long pid() {
        return pid;
    }

    /** Where this process finds what the target calls by that absolute path; it may be in a container. */
    Path seenFromHere(Path path) {
        return proc.resolve("root").resolve(path.getRoot().relativize(path));
    }

    public boolean isAlive() {
        return Programs.isRunning(pid);
    }

    public BadInputException refusal(String cause) {
        return new BadInputException("Process " + pid + " " + cause + ".");
    }

    /** What {@code jcmd} would print. */
    String diagnose(String command) throws InterruptedException {
        return call("jcmd", command);
    }

    void checkVersion() throws InterruptedException {
        Matcher version = JDK.matcher(diagnose("VM.version"));
        if (!version.find() || Integer.parseInt(version.group(1)) < OLDEST_JDK) {
            throw refusal("does not run HotSpot " + OLDEST_JDK + " or later");
        }
    }

    /**
     * Loads a native agent, or calls it again. Returns why that failed, if it did.
     *
     * @param library a path in the target, or a library of its JDK by name
     */
    Optional<String> load(String library, String options) throws InterruptedException {
        String answer = call("load", library, Boolean.toString(library.startsWith("/")), options);
        return answer.equals("return code: 0") ? Optional.empty() : Optional.of(answer.replace('\n', ' '));
    }

    /** The path of a library that it has loaded and whose name holds that text. */
    Optional<String> loaded(String name) throws IOException {
        return read("maps")
                .lines()
                .filter(line -> line.contains("/" + name))
                .map(line -> line.substring(line.indexOf('/')).replace(" (deleted)", ""))
                .findFirst();
    }

    private String call(String command, String... arguments) throws InterruptedException {
        try {
            socket.start();
            return socket.call(command, arguments);
        } catch (IOException e) {
            if (e instanceof AttachSocket.Failure && command.equals("load")) {
                return String.valueOf(e.getMessage());
            }
            throw refusal(
                    isAlive() ? "does not allow attaching (" + Text.firstLine(e) + ")" : "ended while it was watched");
        }
    }

    private void check() throws IOException {
        if (!status("Tgid").equals(Long.toString(pid))) {
            throw new BadInputException(pid + " is a thread. Its process is " + status("Tgid") + ".");
        }
        if (pid == ProcessHandle.current().pid()) {
            throw refusal("is this command itself");
        }
        if (!Files.getOwner(proc).equals(Files.getOwner(Path.of("/proc/self/.")))) {
            throw refusal("belongs to " + Files.getOwner(proc).getName() + ". Run this as that user");
        }
        if (!read("maps").contains("/libjvm.so")) {
            throw refusal("is not a JVM: it runs " + status("Name"));
        }
        if (status("State").toUpperCase(Locale.ROOT).startsWith("T")) {
            throw refusal("is stopped. Let it continue first");
        }
        String flags = read("environ") + read("cmdline");
        for (List<String> flag : List.of(
                List.of("+DisableAttachMechanism", "-DisableAttachMechanism"),
                List.of("-EnableDynamicAgentLoading", "+EnableDynamicAgentLoading"))) {
            if (flags.lastIndexOf("-XX:" + flag.get(0)) > flags.lastIndexOf("-XX:" + flag.get(1))) {
                throw refusal("forbids attaching: it was started with -XX:" + flag.get(0));
            }
        }
        if (!socket.isStarted() && (Long.parseUnsignedLong(status("SigCgt"), 16) & SIGQUIT) == 0) {
            throw refusal("does not listen for attaching: it is still starting, or does not handle SIGQUIT");
        }
    }

    private String status(String name) throws IOException {
        return read("status")
                .lines()
                .filter(line -> line.startsWith(name + ":"))
                .map(line -> line.substring(name.length() + 1).strip())
                .findFirst()
                .orElse("");
    }

    private String read(String file) throws IOException {
        return new String(Files.readAllBytes(proc.resolve(file)), ISO_8859_1);
    }
}
