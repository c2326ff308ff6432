package dev.quiver.bench.replay;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(name = "replay", description = "Replay a recorded trace under each allocator.")
public final class ReplayCommand implements Callable<Integer> {
    @Override
    public Integer call() {
        throw new UnsupportedOperationException("replay is not built yet");
    }
}
