package dev.quiver.bench.measure;

import static java.util.Objects.requireNonNull;

import dev.quiver.bench.report.Environment;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/**
 * Measures subjects in interleaved rounds, so that a machine that drifts is equally unfair to all. Each round starts
 * one subject later than the last. One instance serves a whole command, and knows the load under which it ran.
 */
public final class Rounds {
    /** Ctrl-C reaches the child too, whose death can be seen a moment before this JVM's own signal. */
    private static final Duration SIGNAL_DELAY = Duration.ofMillis(200);

    /** Measures a subject once, in a process of its own. */
    @FunctionalInterface
    public interface Trial<T> {
        Sample run(T subject) throws TrialException, IOException, InterruptedException;
    }

    private final Progress progress = new Progress();
    private final LoadMeter meter = new LoadMeter();

    /** Announces the forks of the calls to come, for the progress line. */
    public Rounds expect(int forks) {
        return expect(forks, 1);
    }

    /** For forks that differ in length, in the order in which they will run. */
    public Rounds expect(int forks, double secondsEach) {
        progress.expect(forks, secondsEach);
        Cleanup.expectResults();
        return this;
    }

    /** Returns the outcomes in the subjects' order; after Ctrl-C, only of those that ran at least once. */
    public <T> List<Outcome<T>> run(List<T> subjects, int rounds, Function<T, String> label, Trial<T> trial)
            throws IOException, InterruptedException {
        List<Outcome<T>> outcomes = new ArrayList<>();
        subjects.forEach(subject -> outcomes.add(new Outcome<>(subject, new ArrayList<>(), Optional.empty())));
        for (int step = 0; step < rounds * subjects.size() && !Cleanup.interrupted(); step++) {
            int round = step / subjects.size();
            int index = (step + round) % subjects.size();
            Outcome<T> outcome = outcomes.get(index);
            if (outcome.failure().isPresent()) {
                progress.skip();
                continue;
            }
            progress.step(label.apply(outcome.subject()) + ", round " + (round + 1) + " of " + rounds);
            try {
                meter.start();
                Sample sample = trial.run(outcome.subject());
                meter.stop((long)
                        Arrays.stream(sample.values(Sample.UNWAITED_NANOS)).sum());
                outcome.samples().add(sample);
            } catch (TrialException e) {
                if (!Cleanup.interruptedWithin(SIGNAL_DELAY)) {
                    outcomes.set(
                            index, new Outcome<>(outcome.subject(), List.of(), Optional.ofNullable(e.getMessage())));
                }
            } finally {
                progress.erase();
            }
        }
        outcomes.removeIf(outcome -> outcome.forks() == 0 && outcome.failure().isEmpty());
        return outcomes;
    }

    /** Runs trials that time nothing, as many at once as half the memory holds. Returns the outcomes of those that ended well. */
    public <T> List<Outcome<T>> sideBySide(List<T> subjects, ToDoubleFunction<T> bytes, String label, Trial<T> trial)
            throws InterruptedException {
        if (subjects.isEmpty() || Cleanup.interrupted()) {
            return List.of();
        }
        progress.show(label);
        double largestBytes = subjects.stream().mapToDouble(bytes).max().orElseThrow();
        int atOnce = (int) Math.max(1, Environment.availableBytes() / (2 * largestBytes));
        ExecutorService threads = Executors.newFixedThreadPool(Math.min(atOnce, subjects.size()));
        List<Future<Sample>> samples = threads.invokeAll(subjects.stream()
                .<Callable<Sample>>map(subject -> () -> trial.run(subject))
                .toList());
        threads.shutdown();
        progress.erase();
        List<Outcome<T>> outcomes = new ArrayList<>();
        for (int i = 0; i < subjects.size(); i++) {
            try {
                outcomes.add(
                        new Outcome<>(subjects.get(i), List.of(samples.get(i).get()), Optional.empty()));
            } catch (ExecutionException e) {
                if (!Cleanup.interruptedWithin(SIGNAL_DELAY)) {
                    Progress.say("A fork for " + label + " failed: " + Text.firstLine(requireNonNull(e.getCause())));
                }
            }
        }
        return outcomes;
    }

    public Load load() {
        return meter.load();
    }

    /** Adds the conditions of the run to its report. */
    public void describe(Report.Builder report) {
        load().describe(report);
        if (Cleanup.interrupted()) {
            report.note("Interrupted: these are the measurements that had finished.");
        }
    }
}
