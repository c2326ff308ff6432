package dev.quiver.bench.compare;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(name = "compare", description = "Compare allocators.")
public final class CompareCommand implements Callable<Integer> {
    @Override
    public Integer call() {
        throw new UnsupportedOperationException("compare is not built yet");
    }
}
