package dev.quiver.bench.run;

import dev.quiver.Quiver;
import dev.quiver.internal.os.RawMemory;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** Ends in the way that its argument names. */
public final class Endings {
    private Endings() {}

    public static void main(String[] args) {
        BufferAllocator root = args[0].equals("built") ? Quiver.builder().build() : new RootAllocator();
        ArrowBuf buffer = root.buffer(64);
        switch (args[0]) {
            case "hook" ->
                Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                    // Long enough for a check that ran beside this hook to come first.
                    LockSupport.parkNanos(300_000_000L);
                    buffer.close();
                    root.close();
                }));
            case "overrun" -> {
                RawMemory.putLong(buffer.memoryAddress() + 64, 1);
                buffer.close();
            }
            case "roots" -> {
                buffer.close();
                Thread.currentThread().setName("half \uD83D");
                IntStream.range(0, 50).forEach(count -> leakAndClose());
            }
            case "halt" -> Runtime.getRuntime().halt(0);
            case "fails" -> {
                buffer.close();
                System.exit(42);
            }
            default -> {}
        }
    }

    private static void leakAndClose() {
        try (BufferAllocator root = new RootAllocator()) {
            root.buffer(8);
        } catch (IllegalStateException e) {
            // As a server would, it goes on.
        }
    }
}
