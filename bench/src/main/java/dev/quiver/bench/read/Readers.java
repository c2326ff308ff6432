package dev.quiver.bench.read;

import dev.quiver.QuiverAllocator;
import dev.quiver.bench.runner.Contender;
import dev.quiver.ipc.ArrowFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.util.AutoCloseables;

/** Opens passes over one file in the way that an allocator's name stands for: copied, mapped, or at the ceiling. */
final class Readers implements AutoCloseable {
    private final Contender contender;
    private final Path file;
    private final Source.Opener channels;
    private final Deserializer deserializer;
    private final ReaderStyle style;
    private final QuiverAllocator root;
    private final List<BufferAllocator> allocators = new ArrayList<>();
    private final List<AutoCloseable> owned = new ArrayList<>();

    Readers(
            Contender contender,
            Path file,
            Source.Opener channels,
            Deserializer deserializer,
            ReaderStyle style,
            int threads) {
        this.deserializer = deserializer;
        this.contender = contender;
        this.file = file;
        this.channels = channels;
        this.style = style;
        root = (Reading.isAllocator(contender.name()) ? contender : new Contender(Reading.ARENA, contender.settings()))
                .open();
        owned.add(root);
        for (int thread = 0; thread < threads; thread++) {
            BufferAllocator parent = root;
            if (is(Reading.CEILING)) {
                CeilingPool pool = new CeilingPool(root);
                parent = pool.newRoot();
                owned.addAll(0, List.of(parent, pool));
            }
            allocators.add(parent.newChildAllocator("reader-" + thread, 0, Long.MAX_VALUE));
            owned.add(0, allocators.get(thread));
        }
    }

    Pass open(int thread) throws IOException {
        BufferAllocator allocator = allocators.get(thread);
        return new Pass(
                is(Reading.MAP) ? ArrowFiles.map(file, allocator) : deserializer.open(channels.open(), allocator),
                style);
    }

    /** The memory that the allocator has taken, as far as it tells; none for a mapping. */
    long heldBytes() {
        return is(Reading.MAP)
                ? 0
                : Math.max(root.getAllocatedMemory(), root.statistics().heldBytes());
    }

    private boolean is(String name) {
        return contender.base().equalsIgnoreCase(name);
    }

    /** Throws if a buffer has leaked. */
    @Override
    public void close() {
        owned.forEach(AutoCloseables::closeNoChecked);
    }
}
