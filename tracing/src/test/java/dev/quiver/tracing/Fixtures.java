package dev.quiver.tracing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.Quiver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

final class Fixtures {
    static final String EVERY_ALLOCATOR = "dev.quiver.Quiver#allocators";
    static final int MIB = 1 << 20;

    private Fixtures() {}

    static Quiver.Builder traced(String allocator, String modes, Path folder) {
        return Quiver.builder().allocator(allocator).set("trace", modes).set("trace.dir", folder.toString());
    }

    /** The line before the caller's, as a stack prints it. */
    static String lineAbove() {
        StackTraceElement caller = new Throwable().getStackTrace()[1];
        return caller.getFileName() + ":" + (caller.getLineNumber() - 1) + ")";
    }

    static List<Path> files(Path folder, String suffix) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(suffix)).toList();
        }
    }

    static Path onlyFile(Path folder, String suffix) throws IOException {
        List<Path> files = files(folder, suffix);
        assertThat(files).hasSize(1);
        return files.get(0);
    }

    static void onThread(String name, Runnable work) throws InterruptedException {
        Thread thread = new Thread(work, name);
        thread.start();
        thread.join();
    }
}
