package dev.quiver.bench.job.jmh;

import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Forks;
import java.io.File;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.profile.ExternalProfiler;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.Result;

/**
 * Starts each fork of plain JMH as its {@code allocator} parameter demands. It measures nothing: an external profiler is
 * JMH's only way to change a fork's command line from one parameter value to the next.
 */
public final class ForkSetup implements ExternalProfiler {
    @Override
    public Collection<String> addJVMInvokeOptions(BenchmarkParams params) {
        List<String> words = new ArrayList<>();
        Forks.strayVariables().forEach(name -> words.addAll(List.of("-u", name)));
        contender(params).variables().forEach((name, value) -> words.add(name + "=" + value));
        return words.isEmpty()
                ? words
                : Stream.concat(Stream.of("env"), words.stream()).toList();
    }

    @Override
    public Collection<String> addJVMOptions(BenchmarkParams params) {
        return Stream.concat(Forks.JVM_FLAGS.stream(), contender(params).jvmFlags().stream())
                .toList();
    }

    private static Contender contender(BenchmarkParams params) {
        return Contender.of(Objects.requireNonNullElse(params.getParam(Contender.KNOB.key()), ""));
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
        return "Gives each fork the variables and JVM flags of its allocator";
    }
}
