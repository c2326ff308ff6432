package dev.quiver.ipc;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.commons.compress.utils.SeekableInMemoryByteChannel;

/** The ways to read a file, which must all agree. */
enum Mode {
    OPEN,
    CHANNEL,
    MAP,
    STREAM;

    IndexedReader open(Path file, BufferAllocator allocator) throws IOException {
        return switch (this) {
            case OPEN -> ArrowFiles.open(file, allocator);
            case CHANNEL -> ArrowFiles.open(new SeekableInMemoryByteChannel(Files.readAllBytes(file)), allocator);
            case STREAM -> ArrowFiles.open(new Trickle(Files.readAllBytes(file)), allocator);
            case MAP -> ArrowFiles.map(file, allocator);
        };
    }

    /** Returns the rows of each batch. A leak fails the test, also when it comes with another failure. */
    List<List<String>> read(Path file, long limitBytes) throws IOException {
        RootAllocator allocator = new RootAllocator(limitBytes);
        try (IndexedReader reader = open(file, allocator)) {
            return new Values(reader).batches();
        } finally {
            allocator.close();
        }
    }

    List<List<String>> read(Path file) throws IOException {
        return read(file, Long.MAX_VALUE);
    }
}
