package dev.quiver.bench.runner;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Measures subjects in interleaved rounds, so that a machine that drifts is equally unfair to all. Each round starts
 * one subject later than the last.
 */
public final class Rounds {
    /** Ctrl-C reaches the child too, whose death can be seen a moment before this JVM's own signal. */
    private static final Duration SIGNAL_DELAY = Duration.ofMillis(200);

    /** Measures a subject once, in a process of its own. */
    @FunctionalInterface
    public interface Trial<T> {
        Sample run(T subject) throws TrialException, IOException, InterruptedException;
    }

    private Rounds() {}

    /** Returns the outcomes in the subjects' order; after Ctrl-C, only of those that ran at least once. */
    public static <T> List<Outcome<T>> run(List<T> subjects, int rounds, Function<T, String> label, Trial<T> trial)
            throws IOException, InterruptedException {
        try (Progress progress = new Progress(subjects.size() * rounds)) {
            return run(subjects, rounds, label, trial, progress);
        }
    }

    static <T> List<Outcome<T>> run(
            List<T> subjects, int rounds, Function<T, String> label, Trial<T> trial, Progress progress)
            throws IOException, InterruptedException {
        Cleanup.expectResults();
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
                outcome.samples().add(trial.run(outcome.subject()));
            } catch (TrialException e) {
                if (!Cleanup.interruptedWithin(SIGNAL_DELAY)) {
                    outcomes.set(
                            index, new Outcome<>(outcome.subject(), List.of(), Optional.ofNullable(e.getMessage())));
                }
            }
        }
        outcomes.removeIf(outcome -> outcome.forks() == 0 && outcome.failure().isEmpty());
        return outcomes;
    }
}
