package dev.quiver.bench.measure;

import dev.quiver.bench.profiler.MemoryProfiler;
import java.util.List;
import java.util.regex.Pattern;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** The child JVM of a {@link JmhTrial}. JMH runs in it without forking again, and each iteration becomes metrics. */
public final class JmhFork {
    private static final int FIRST_PARAM = 5;

    private JmhFork() {}

    /** Takes the benchmark, the warm-up's slices and nanoseconds, the iterations and those of each, and parameters. */
    public static void main(String[] args) {
        // The lock would stay behind as a file, and the parent runs one measurement at a time.
        System.setProperty("jmh.ignoreLock", "true");
        Facts.serve(() -> {
            for (IterationResult iteration :
                    new Runner(options(args)).runSingle().getAggregatedResult().getIterationResults()) {
                Facts.report(Sample.SCORE, iteration.getPrimaryResult().getScore());
                iteration.getSecondaryResults().forEach((label, result) -> Facts.report(label, result.getScore()));
            }
        });
    }

    private static Options options(String[] args) {
        int slices = Integer.parseInt(args[1]);
        ChainedOptionsBuilder options = new OptionsBuilder()
                .include("^" + Pattern.quote(args[0]) + "$")
                .forks(0)
                .verbosity(VerboseMode.SILENT)
                .shouldFailOnError(true)
                .warmupIterations(slices)
                .warmupTime(TimeValue.nanoseconds(Long.parseLong(args[2]) / Math.max(1, slices)))
                .measurementIterations(Integer.parseInt(args[3]))
                .measurementTime(TimeValue.nanoseconds(Long.parseLong(args[4])))
                // A cold pass over a large file is part of an iteration, which JMH would interrupt after ten minutes.
                .timeout(TimeValue.days(1))
                .addProfiler(MemoryProfiler.class);
        int threads = 1;
        for (String arg : List.of(args).subList(FIRST_PARAM, args.length)) {
            String[] param = arg.split("=", 2);
            options.param(param[0], param[1]);
            threads = param[0].equals(JmhTrial.THREADS.key()) ? Integer.parseInt(param[1]) : threads;
        }
        // A lone thread has nobody to wait for, and waiting costs two untimed operations an iteration.
        return options.threads(threads).syncIterations(threads > 1).build();
    }
}
