package dev.quiver.internal.os;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A folder that stands for the root of a Linux system. */
record LaidOut(Path root) {
    KernelFiles files() {
        return new KernelFiles(root.toString());
    }

    LaidOut with(String file, Object... lines) {
        try {
            Path path = root.resolve(file.substring(1));
            Files.createDirectories(path.getParent());
            StringBuilder text = new StringBuilder();
            for (Object line : lines) {
                text.append(line).append('\n');
            }
            Files.writeString(path, text);
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
