package dev.quiver.bench.users;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ForeignAllocation;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.ipc.ArrowStreamReader;

/** Servers whose Arrow buffers are in order, and whose memory goes elsewhere. Each runs until its input ends. */
public final class Natives {
    private static final int MIB = 1 << 20;
    private static final BufferAllocator ROOT = new RootAllocator();
    private static final List<Object> KEPT = new CopyOnWriteArrayList<>();
    private static final byte[] PAGE = new byte[MIB];

    private Natives() {}

    public static void main(String[] args) throws Exception {
        new Random(1).nextBytes(PAGE);
        ROOT.buffer(MIB).close();
        byte[] packed = Zstd.compress(PAGE);
        Path scratch = Path.of(args[1]);
        switch (args[0]) {
            case "freed" -> onThreads(8, Natives::burst);
            case "channels" -> onThreads(12, () -> write(scratch));
            case "mapped" -> map(scratch);
            case "full" -> fillHeap();
            default -> {}
        }
        System.out.println("ready");
        Thread input = new Thread(Natives::awaitEnd);
        input.start();
        for (int turn = 0; input.isAlive() && turn < Integer.getInteger("turns", 2000); turn++) {
            switch (args[0]) {
                case "zstd" -> decode(packed);
                case "readers" -> open();
                default -> {}
            }
            ROOT.buffer(MIB).close();
            input.join(20);
        }
        System.exit(0);
    }

    private static void decode(byte[] packed) throws IOException {
        new ZstdInputStreamNoFinalizer(new ByteArrayInputStream(packed)).readNBytes(PAGE, 0, 1);
    }

    private static void open() throws IOException {
        KEPT.add(new ArrowStreamReader(InputStream.nullInputStream(), ROOT));
        new ArrowStreamReader(InputStream.nullInputStream(), ROOT).close();
    }

    /** The last one keeps glibc from returning the others' memory. */
    private static Object burst() {
        List<Deflater> open = Stream.generate(Deflater::new).limit(100).toList();
        for (Deflater deflater : open) {
            deflater.setInput(PAGE, 0, 70_000);
            deflater.deflate(new byte[80_000]);
        }
        open.subList(0, 99).forEach(Deflater::end);
        return open;
    }

    private static Object write(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            return channel.write(ByteBuffer.allocate(16 * MIB));
        }
    }

    /** Arrow counts the file, of which nothing is resident, beside 200 MiB of a library's. */
    private static void map(Path file) throws IOException {
        try (RandomAccessFile sparse = new RandomAccessFile(file.toFile(), "rw")) {
            ByteBuffer mapped = sparse.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 1024 * MIB);
            KEPT.add(mapped);
            ROOT.wrapForeignAllocation(
                    new ForeignAllocation(mapped.capacity(), MemoryUtil.getByteBufferAddress(mapped)) {
                        @Override
                        protected void release0() {}
                    });
        }
        MemoryUtil.setMemory(MemoryUtil.allocateMemory(200 * MIB), 200 * MIB, (byte) 1);
    }

    private static void fillHeap() {
        int freeBlocks = Integer.getInteger("free") * 64;
        Deque<byte[]> blocks = new ArrayDeque<>(1 << 15);
        KEPT.add(blocks);
        try {
            while (true) {
                blocks.add(new byte[16 << 10]);
            }
        } catch (OutOfMemoryError e) {
            for (int left = freeBlocks; left > 0; left--) {
                blocks.removeLast();
            }
        }
    }

    private static void onThreads(int count, Callable<Object> work) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(count);
        KEPT.add(threads);
        for (int thread = 0; thread < count; thread++) {
            KEPT.add(threads.submit(work).get());
        }
    }

    private static void awaitEnd() {
        try {
            System.in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
