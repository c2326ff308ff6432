package dev.quiver.bench.measure;

import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Unit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * How much of the machine the forks did not get. On a busy machine intervals can be narrow and still wrong, so this is
 * measured apart from them, in three ways that each see what the others miss.
 *
 * @param otherShare of our processors' time, what other processes used; NaN where the system does not tell
 * @param stealShare of that time, what a virtual machine's host kept
 * @param receivedShare the processor time that busy threads got between the forks, over the time that passed
 */
public record Load(double otherShare, double stealShare, double receivedShare) {
    // A quiet machine stays well inside these, and one busy thread on up to four cores does not.
    private static final double MOST_OTHER = 0.15;
    private static final double MOST_STEAL = 0.10;
    private static final double LEAST_RECEIVED = 0.75;

    /** Why the figures are not to be trusted, if so. */
    public Optional<String> whyBusy() {
        List<String> signs = new ArrayList<>();
        if (otherShare > MOST_OTHER) {
            signs.add("other work took " + Unit.SHARE.show(otherShare) + " of the processors");
        }
        if (stealShare > MOST_STEAL) {
            signs.add("its host kept " + Unit.SHARE.show(stealShare) + " of the time");
        }
        if (receivedShare < LEAST_RECEIVED) {
            signs.add("threads got " + Unit.SHARE.show(receivedShare) + " of the processor time that they asked for");
        }
        return signs.isEmpty()
                ? Optional.empty()
                : Optional.of("the machine was busy (" + String.join("; ", signs) + ")");
    }

    public boolean isBusy() {
        return whyBusy().isPresent();
    }

    void describe(Report.Builder report) {
        report.environment(Report.BUSY, isBusy());
        put(report, "otherLoadShare", otherShare);
        put(report, "stealShare", stealShare);
        put(report, "processorTimeShare", receivedShare);
        whyBusy().ifPresent(why -> report.note("Do not trust the times: " + why + "."));
    }

    private static void put(Report.Builder report, String key, double share) {
        if (!Double.isNaN(share)) {
            report.environment(key, Math.round(share * 1000) / 1000.0);
        }
    }
}
