package dev.quiver.bench.study.common;

import dev.quiver.bench.measure.Forks;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Unit;
import java.io.IOException;
import java.util.List;

/** One published experiment, repeated: a grid over a job, and a verdict. */
public abstract class Study {
    protected static final String ARROW_NOTES = "https://github.com/animeshtrivedi/benchmarking-arrow";
    protected static final String BUFFER_NOTES = "https://github.com/heyuanliu-intel/ByteBufferPerformance";

    public final String name;
    public final String question;

    /** What its help says after the flags. */
    public final String footer;

    /** Its flags, beside those for allocators, effort and output. */
    public final List<Knob<?>> knobs;

    private final List<String> sources;

    /** @param sources where the figures that it repeats were published */
    protected Study(String name, String question, String footer, List<Knob<?>> knobs, String... sources) {
        this.sources = List.of(sources);
        this.name = name;
        this.question = question;
        this.footer = footer;
        this.knobs = knobs;
    }

    /** Measures, adds the columns, rows and charts to the report, and {@link Finding#conclude concludes}. */
    protected abstract void run(Request request, Rounds rounds, Report.Builder report)
            throws IOException, InterruptedException;

    public final Report.Builder report(Request request, Rounds rounds) throws IOException, InterruptedException {
        Report.Builder report = Report.builder("study", name + ": " + question).input("study", name);
        if (!sources.isEmpty()) {
            report.input("published", String.join(" and ", sources));
        }
        run(request, rounds, report);
        Forks.describe(report);
        return report;
    }

    /** Refuses a study that would fill the memory or the disk. */
    public static void checkRoom(double neededBytes, long freeBytes, String where, String options) {
        if (neededBytes > freeBytes) {
            throw new BadInputException("This study needs about " + Unit.BYTES.show(neededBytes) + " of " + where
                    + ", and " + Unit.BYTES.show((double) freeBytes) + " is free. Lower " + options + ".");
        }
    }
}
