package dev.quiver.tracing;

import dev.quiver.tracing.internal.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;

/** Reports on demand, for allocators that {@code quiver.trace} applies to. */
public final class Tracing {
    private Tracing() {}

    /**
     * Lists the buffers that {@code allocator} and its descendants own now, by allocation stack. The text is for
     * people, and its layout may change.
     *
     * @throws IllegalStateException if memory is open but the allocator is not traced with {@code leaks}
     */
    public static String leakReport(BufferAllocator allocator) {
        if (allocator.getAllocatedMemory() == 0) {
            return "No buffers are open.\n";
        }
        return Session.allOpen().stream()
                .flatMap(session -> session.leakReport(allocator).stream())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("The allocator " + allocator.getName()
                        + " is closed or not traced. Make it with Quiver.builder().set(\"trace\", \"leaks\"), or set"
                        + " -Dquiver.trace=leaks and call Quiver.install() first."));
    }

    /**
     * Writes each running {@code profile} as it stands into new files under {@code quiver.trace.dir}.
     *
     * @return the flame graph pages, one for each profiled pool; the collapsed stacks lie beside them
     */
    public static List<Path> writeProfiles() throws IOException {
        List<Path> pages = new ArrayList<>();
        for (Session session : Session.allOpen()) {
            session.writeProfile().ifPresent(pages::add);
        }
        return pages;
    }
}
