package dev.quiver.bench.measure;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.quiver.bench.report.BadInputException;
import dev.quiver.internal.settings.Settings;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOUtils;

/**
 * The agent that {@code quiver.jar} carries, as a file. It is kept in the user's cache, because a command may leave
 * daemons behind, and each JVM that they start would fail without it.
 */
public final class AgentJar {
    /** The property that gives the agent a class path with the user's own allocators. */
    public static final String PROVIDERS = "dev.quiver.providers";

    private static final String RESOURCE = "/dev/quiver/bench/quiver-agent.jar";

    private AgentJar() {}

    /** The flags that put one JVM under an agent. The option is empty, or starts with "=". */
    public static List<String> flags(Path jar, Contender allocator, String option) {
        List<String> flags = new ArrayList<>(allocator.jvmFlags());
        flags.add("-javaagent:" + jar + option);
        Optional.ofNullable(System.getProperty(PROVIDERS))
                .filter(path -> !allocator.isArrowsOwn())
                .ifPresent(path -> flags.add("-D" + PROVIDERS + "=" + path));
        flags.add("-D" + Settings.ALLOCATOR_PROPERTY + "=" + allocator.spec());
        return flags;
    }

    /** What the fork of a row is started with. Fast paths need the agent there. */
    public static List<String> flagsOfFork(Contender row) throws IOException {
        return row.hasFastPaths() ? flags(extract(), row, "") : row.jvmFlags();
    }

    public static Path extract() throws IOException {
        return keep(RESOURCE);
    }

    /** Any resource that other JVMs are to load. */
    public static Path keep(String resource) throws IOException {
        Path home = folder("HOME", Path.of(System.getProperty("user.home")));
        Path cache = folder("XDG_CACHE_HOME", home.resolve(".cache"));
        if (canHoldAnAgent(cache)) {
            try {
                return store(resource, Files.createDirectories(cache.resolve("quiver")));
            } catch (IOException e) {
                // A container's home is often read-only.
            }
        }
        Path usual = Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
        Path temporary = folder("TMPDIR", usual).toAbsolutePath();
        temporary = canHoldAnAgent(temporary) ? temporary : usual;
        try {
            return store(resource, ownFolderIn(temporary));
        } catch (IOException e) {
            throw new BadInputException("Cannot keep the agent's jar in " + cache + " or " + temporary + " (" + e
                    + "). Set XDG_CACHE_HOME or TMPDIR to a folder that you can write to.");
        }
    }

    private static Path folder(String variable, Path otherwise) {
        String value = System.getenv().getOrDefault(variable, "");
        try {
            return value.isEmpty() ? otherwise : Path.of(value);
        } catch (InvalidPathException e) {
            // This JVM's locale cannot name it.
            return otherwise;
        }
    }

    /**
     * The JVM ends the path of -javaagent at the first "=", and in the C locale it knows only ASCII. A user without an
     * account has the home "?".
     */
    private static boolean canHoldAnAgent(Path folder) {
        return folder.isAbsolute()
                && !folder.toString().contains("=")
                && (UsersLocale.replaced().isEmpty() || US_ASCII.newEncoder().canEncode(folder.toString()));
    }

    /** The same one each time. A new temporary folder shows who the user is, and is closed to everyone else. */
    private static Path ownFolderIn(Path shared) throws IOException {
        Path fresh = Files.createTempDirectory(shared, "quiver");
        try {
            UserPrincipal user = Files.getOwner(fresh);
            Path own = shared.resolve("quiver-" + user.getName().replaceAll("\\W", "_"));
            try {
                Files.move(fresh, own);
            } catch (FileSystemException e) {
                // It is there from another run.
            }
            if (!Files.isDirectory(own, NOFOLLOW_LINKS) || !Files.getOwner(own).equals(user)) {
                throw new IOException(own + " is not a folder of yours");
            }
            return own;
        } finally {
            Files.deleteIfExists(fresh);
        }
    }

    /** Named by content and moved into place whole, since running JVMs read their agent's jar as they go. */
    private static Path store(String resource, Path folder) throws IOException {
        byte[] jar = IOUtils.toByteArray(requireNonNull(
                AgentJar.class.getResource(resource),
                "This build of Quiver lacks " + resource + ". Build it with mvn package."));
        Path file = folder.resolve(FilenameUtils.getBaseName(resource) + "-" + Integer.toHexString(Arrays.hashCode(jar))
                + "." + FilenameUtils.getExtension(resource));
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
}
