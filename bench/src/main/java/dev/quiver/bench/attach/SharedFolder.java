package dev.quiver.bench.attach;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.file.PathUtils;

/** A private folder in the target's {@code /tmp}, which may not be this process's. */
public final class SharedFolder implements AutoCloseable {
    public final Path here;
    public final Path inTarget;
    private final Target target;

    public SharedFolder(Target target) throws IOException {
        this.target = target;
        Path made;
        try {
            made = Files.createTempDirectory(target.seenFromHere(Target.TMP), "quiver-attach-");
        } catch (FileSystemException e) {
            throw target.refusal("has no /tmp that can be written to, which attaching needs");
        }
        inTarget = Target.TMP.resolve(made.getFileName());
        // The target's view of the files goes with it, unless that view is this one.
        here = Files.exists(inTarget) && Files.isSameFile(inTarget, made) ? inTarget : made;
    }

    /** The target's path to a file, which is copied if the target does not see it. */
    Path share(Path file) throws IOException {
        Path seen = target.seenFromHere(file);
        return Files.exists(seen) && Files.isSameFile(file, seen)
                ? file
                : inTarget.resolve(
                        Files.copy(file, here.resolve(file.getFileName())).getFileName());
    }

    @Override
    public void close() throws IOException {
        if (Files.exists(here)) {
            PathUtils.deleteDirectory(here);
        }
    }
}
