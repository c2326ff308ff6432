package dev.quiver.bench.runner;

import java.io.File;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.profile.ExternalProfiler;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.Result;

/**
 * Starts each fork as its {@code allocator} parameter demands. It measures nothing: an external profiler is JMH's only
 * way to change a fork's command line from one parameter value to the next.
 */
public final class ForkSetup implements ExternalProfiler {
    private final List<String> launcher;

    /** JMH passes what follows the profiler's name: here the words of {@link Job#launcher}, one a line. */
    public ForkSetup(String launcher) {
        this.launcher = launcher.lines().toList();
    }

    @Override
    public Collection<String> addJVMInvokeOptions(BenchmarkParams params) {
        List<String> environment = new ArrayList<>();
        Forks.strayVariables().forEach(name -> environment.addAll(List.of("-u", name)));
        contender(params).flatMap(Contender::preload).ifPresent(library -> environment.add("LD_PRELOAD=" + library));
        List<String> command = new ArrayList<>(launcher);
        if (!environment.isEmpty()) {
            command.add("env");
            command.addAll(environment);
        }
        return command;
    }

    @Override
    public Collection<String> addJVMOptions(BenchmarkParams params) {
        List<String> flags = new ArrayList<>(Forks.JVM_FLAGS);
        contender(params).ifPresent(contender -> flags.addAll(contender.jvmFlags()));
        return flags;
    }

    private static Optional<Contender> contender(BenchmarkParams params) {
        return Optional.ofNullable(params.getParam(Job.ALLOCATOR)).map(Contender::of);
    }

    @Override
    public void beforeTrial(BenchmarkParams params) {}

    @Override
    public Collection<? extends Result<?>> afterTrial(BenchmarkResult result, long pid, File out, File err) {
        return List.of();
    }

    @Override
    public boolean allowPrintOut() {
        return true;
    }

    @Override
    public boolean allowPrintErr() {
        return true;
    }

    @Override
    public String getDescription() {
        return "Preloads the allocator's library and adds its JVM flags";
    }
}
