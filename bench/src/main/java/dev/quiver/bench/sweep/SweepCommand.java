package dev.quiver.bench.sweep;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(name = "sweep", description = "Vary batch size against allocator.")
public final class SweepCommand implements Callable<Integer> {
    @Override
    public Integer call() {
        throw new UnsupportedOperationException("sweep is not built yet");
    }
}
