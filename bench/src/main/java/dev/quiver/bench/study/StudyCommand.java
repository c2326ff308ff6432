package dev.quiver.bench.study;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(name = "study", description = "Repeat a published experiment.")
public final class StudyCommand implements Callable<Integer> {
    @Override
    public Integer call() {
        throw new UnsupportedOperationException("study is not built yet");
    }
}
