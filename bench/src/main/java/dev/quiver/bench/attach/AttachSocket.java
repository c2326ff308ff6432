package dev.quiver.bench.attach;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.quiver.bench.measure.Programs;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;

/**
 * A JVM's attach listener, which {@code jcmd} speaks to. The JDK's own client offers no diagnostic commands, and in JDK 17
 * looks in the wrong {@code /tmp} for a service that has one of its own, and signals it again and again.
 */
final class AttachSocket {
    private static final Duration STARTING = Duration.ofSeconds(10);
    private static final int ARGUMENTS = 3;

    /** The JVM's own words on a command that it could not carry out. */
    static final class Failure extends IOException {
        private static final long serialVersionUID = 1;

        Failure(String text) {
            super(text);
        }
    }

    private final long pid;
    private final Path socket;
    private final Path trigger;

    /** @param tmp the target's, as seen from here
     * @param ownPid what the target takes its process id to be */
    AttachSocket(long pid, Path tmp, String ownPid) {
        this.pid = pid;
        socket = tmp.resolve(".java_pid" + ownPid);
        trigger = tmp.resolve(".attach_pid" + ownPid);
    }

    boolean isStarted() {
        return Files.exists(socket);
    }

    /** A JVM starts it on a SIGQUIT where it finds the trigger, and otherwise prints its threads. */
    void start() throws IOException, InterruptedException {
        if (isStarted()) {
            return;
        }
        Files.deleteIfExists(trigger);
        Files.createFile(trigger);
        try {
            new ProcessBuilder("sh", "-c", "kill -QUIT " + pid).start().waitFor();
            if (!Programs.await(STARTING, this::isStarted)) {
                throw new IOException("it did not answer in " + STARTING.toSeconds() + " s");
            }
        } finally {
            Files.deleteIfExists(trigger);
        }
    }

    /** Returns what the command prints. */
    String call(String command, String... arguments) throws IOException {
        if (!Files.getOwner(socket, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(Path.of("/proc/self/.")))) {
            throw new IOException(socket.getFileName() + " in its /tmp is another user's");
        }
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            String request = "1\0" + command + "\0" + String.join("\0", arguments)
                    + "\0".repeat(1 + ARGUMENTS - arguments.length);
            Channels.newOutputStream(channel).write(request.getBytes(UTF_8));
            String answer = new String(Channels.newInputStream(channel).readAllBytes(), UTF_8);
            String text = answer.substring(answer.indexOf('\n') + 1).strip();
            if (!answer.startsWith("0\n")) {
                throw new Failure(text.isEmpty() ? "it refused the command " + command : text);
            }
            return text;
        }
    }
}
