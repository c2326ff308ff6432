package dev.quiver.bench.launch;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;

/**
 * The agent that {@code quiver.jar} carries, as a file. It is kept in the user's cache, because a command may leave
 * daemons behind, and each JVM that they start would fail without it.
 */
final class AgentJar {
    private static final String RESOURCE = "/dev/quiver/bench/quiver-agent.jar";

    private AgentJar() {}

    static Path extract() throws IOException {
        byte[] jar = read();
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
        Path folder = cache.isEmpty() ? Path.of(System.getProperty("user.home"), ".cache") : Path.of(cache);
        // The JVM ends the path of -javaagent at the first "=". A user without an account has the home "?".
        if (folder.isAbsolute() && !folder.toString().contains("=")) {
            try {
                return store(jar, Files.createDirectories(folder.resolve("quiver")));
            } catch (IOException e) {
                // A container's home is often read-only.
            }
        }
        return store(jar, Files.createTempDirectory("quiver-agent"));
    }

    /** Named by content and moved into place whole, since running JVMs read their agent's jar as they go. */
    private static Path store(byte[] jar, Path folder) throws IOException {
        Path file = folder.resolve("quiver-agent-" + Integer.toHexString(Arrays.hashCode(jar)) + ".jar");
        if (!Files.exists(file) || !Arrays.equals(jar, Files.readAllBytes(file))) {
            Path partial = Files.createTempFile(folder, "partial", ".jar");
            try {
                Files.move(Files.write(partial, jar), file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(partial);
            }
        }
        return file.toAbsolutePath();
    }

    private static byte[] read() throws IOException {
        try (InputStream in = AgentJar.class.getResourceAsStream(RESOURCE)) {
            if (in == null) {
                throw new IOException("This build of Quiver lacks the agent. Build it with mvn package.");
            }
            return in.readAllBytes();
        }
    }
}
