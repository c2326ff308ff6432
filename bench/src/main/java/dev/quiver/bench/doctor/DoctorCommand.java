package dev.quiver.bench.doctor;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(name = "doctor", description = "Show what this machine and JVM allow.")
public final class DoctorCommand implements Callable<Integer> {
    @Override
    public Integer call() {
        throw new UnsupportedOperationException("doctor is not built yet");
    }
}
