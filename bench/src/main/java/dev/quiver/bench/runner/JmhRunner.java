package dev.quiver.bench.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.quiver.bench.profiler.MemoryProfiler;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs JMH benchmarks a fork at a time. JMH alone would run all the forks of one allocator before the next's. */
public final class JmhRunner {
    /** A young generation of fixed size, touched at start, keeps the collector's faults out of the counts. */
    private static final List<String> HEAP_SIZES = List.of("-Xms96m", "-Xmn48m");

    /**
     * G1 would answer frequent collections by adding gigabytes, and touch them in the middle of an iteration. With these it
     * grows as live objects need. A fixed -Xmx would also cap direct memory.
     */
    private static final List<String> HEAP_FLAGS = List.of(
            "-XX:+AlwaysPreTouch",
            "-XX:GCTimeRatio=1",
            "-XX:+UnlockExperimentalVMOptions",
            "-XX:G1ExpandByPercentOfAvailable=0");

    static {
        // The lock would stay behind as a file, and is released between our forks anyway.
        System.setProperty("jmh.ignoreLock", "true");
    }

    private JmhRunner() {}

    /** Runs all the jobs interleaved. */
    public static List<Outcome<Job>> run(List<Job> jobs, Effort effort) throws IOException, InterruptedException {
        return Rounds.run(jobs, effort.forks(), Job::describe, job -> fork(job, effort));
    }

    /** Runs one of several groups of jobs that share a progress count. */
    public static List<Outcome<Job>> run(List<Job> jobs, Effort effort, Progress progress)
            throws IOException, InterruptedException {
        return Rounds.run(jobs, effort.forks(), Job::describe, job -> fork(job, effort), progress);
    }

    private static Sample fork(Job job, Effort effort) throws TrialException, IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Collection<RunResult> results;
        PrintStream out = System.out;
        PrintStream err = System.err;
        try (PrintStream log = new PrintStream(bytes, true, UTF_8)) {
            // JMH copies what a fork prints to these two, and stdout is for the results alone.
            System.setOut(log);
            System.setErr(log);
            results = new Runner(
                            options(job, effort), OutputFormatFactory.createFormatInstance(log, VerboseMode.NORMAL))
                    .run();
        } catch (RunnerException e) {
            throw new TrialException("JMH could not run " + job.benchmark() + ": " + e);
        } finally {
            System.setOut(out);
            System.setErr(err);
        }
        String output = bytes.toString(UTF_8);
        ForkLog.check(output, !results.isEmpty());
        ForkLog.passOnNotices(output);
        Sample sample = new Sample();
        Facts.collect(output, sample);
        for (IterationResult iteration :
                results.iterator().next().getAggregatedResult().getIterationResults()) {
            sample.add(Sample.SCORE, iteration.getPrimaryResult().getScore());
            for (String label : iteration.getSecondaryResults().keySet()) {
                sample.add(
                        label,
                        Objects.requireNonNull(iteration.getSecondaryResults().get(label))
                                .getScore());
            }
        }
        return sample;
    }

    private static Options options(Job job, Effort effort) throws IOException {
        List<String> flags = new ArrayList<>(Forks.flags());
        if (job.jvmFlags().stream().noneMatch(flag -> flag.matches("-Xm[xsn].*"))) {
            flags.addAll(HEAP_SIZES);
        }
        flags.addAll(HEAP_FLAGS);
        flags.addAll(job.jvmFlags());
        ChainedOptionsBuilder options = new OptionsBuilder()
                .include("^" + Pattern.quote(job.benchmark()) + "$")
                .forks(1)
                .threads(job.threads())
                // A lone thread has nobody to wait for, and waiting costs two untimed operations an iteration.
                .syncIterations(job.threads() > 1)
                .warmupIterations(effort.warmup().isZero() ? 0 : job.warmupSlices())
                .warmupTime(TimeValue.nanoseconds(effort.warmup().toNanos() / job.warmupSlices()))
                .measurementIterations(effort.iterations())
                .measurementTime(TimeValue.milliseconds(effort.iterationTime().toMillis()))
                // In place of this JVM's own flags, which may hold quiver.* settings.
                .jvmArgs(flags.toArray(String[]::new))
                .addProfiler(MemoryProfiler.class)
                .addProfiler(ForkSetup.class, String.join("\n", job.launcher()))
                // The failure is read from the log: Arrow's exceptions cannot be serialized across to this JVM.
                .shouldFailOnError(false);
        job.params().forEach((name, value) -> options.param(name, value));
        return options.build();
    }
}
