package dev.quiver.ipc;

import dev.quiver.internal.Notices;
import dev.quiver.internal.os.MappableFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Opens Arrow IPC data, in the file format (Feather V2) or the stream format. The content decides which.
 *
 * <p>Every length and offset is checked before use. Bad input throws {@link ArrowFormatException}, when opening or when
 * loading the batch at fault; a full allocator throws Arrow's {@code OutOfMemoryException}. Neither leaks.
 */
public final class ArrowFiles {
    private ArrowFiles() {}

    /** Opens a reader that copies each batch of {@code file} into memory from {@code allocator}. */
    public static IndexedReader open(Path file, BufferAllocator allocator) throws IOException {
        requireReadable(file);
        return IndexedReader.open(file.toString(), new ChannelSource(Files.newByteChannel(file)), allocator);
    }

    /**
     * Opens a reader that copies each batch of {@code channel}, whose data start at position 0, into memory from {@code
     * allocator}. The reader owns the channel and closes it, also when opening fails.
     */
    public static IndexedReader open(SeekableByteChannel channel, BufferAllocator allocator) throws IOException {
        return IndexedReader.open("The input", new ChannelSource(channel), allocator);
    }

    /**
     * Opens a reader whose vectors point into a private mapping of {@code file}. Writing to them never changes the file.
     * A mapped batch counts against the allocator's limit until its last buffer is released, which may be after the
     * reader has closed. Compressed batches are decompressed into the allocator.
     *
     * <p>The file must not shrink while vectors point into it: reading the lost part throws {@link InternalError}. Mapping needs 64-bit Linux; elsewhere this says so once and copies.
     */
    public static IndexedReader map(Path file, BufferAllocator allocator) throws IOException {
        String whyNot = MappableFile.whyUnavailable(file);
        if (whyNot != null) {
            Notices.once("ArrowFiles.map copies instead of mapping, because " + whyNot + ".");
            return open(file, allocator);
        }
        requireReadable(file);
        MappableFile mappable = MappableFile.open(file);
        FileChannel channel;
        try {
            channel = mappable.newChannel();
        } catch (IOException e) {
            mappable.close();
            throw e;
        }
        return IndexedReader.open(file.toString(), new MappedSource(channel, mappable), allocator);
    }

    private static void requireReadable(Path file) throws IOException {
        BasicFileAttributes attributes;
        try {
            attributes = Files.readAttributes(file, BasicFileAttributes.class);
            if (!Files.isReadable(file)) {
                throw new AccessDeniedException(file.toString());
            }
        } catch (NoSuchFileException e) {
            throw new ArrowFormatException(file + " does not exist: no such file. Check the path.", e);
        } catch (AccessDeniedException e) {
            throw new ArrowFormatException(file + " cannot be read: permission denied. Check its owner and mode.", e);
        } catch (FileSystemException e) {
            throw new ArrowFormatException(file + " cannot be read: " + e.getReason() + ". Check the path.", e);
        }
        if (attributes.isDirectory()) {
            throw new ArrowFormatException(file + " is a directory. Name an Arrow file inside it.", null);
        }
        if (!attributes.isRegularFile()) {
            throw new ArrowFormatException(
                    file + " is a pipe or device, whose size cannot be checked. Save its data to a file first.", null);
        }
    }
}
