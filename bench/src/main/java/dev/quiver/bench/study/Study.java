package dev.quiver.bench.study;

import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Unit;
import java.io.IOException;
import java.util.List;

/** One published experiment, repeated: a grid over a job, and a verdict. */
public abstract class Study {
    public final String name;
    public final String question;

    /** What its help says after the flags. */
    public final String footer;

    /** Its flags, beside those for allocators, effort and output. */
    public final List<Knob<?>> knobs;

    Study(String name, String question, String footer, List<Knob<?>> knobs) {
        this.name = name;
        this.question = question;
        this.footer = footer;
        this.knobs = knobs;
    }

    public static List<Study> all() {
        return List.of(
                new PageFaultsStudy(),
                new BatchFootprintStudy(),
                new ColumnReadsStudy(),
                new PoolStudy(),
                new TlsStudy(),
                new RocksStudy(),
                new FootprintStudy(),
                new AllocationStudy());
    }

    /** Measures, adds the columns, rows and charts to the report, and {@link Finding#conclude concludes}. */
    abstract void run(Request request, Report.Builder report) throws IOException, InterruptedException;

    public final Report report(Request request) throws IOException, InterruptedException {
        Report.Builder report = Report.builder("study", name + ": " + question).input("study", name);
        run(request, report);
        return report.build();
    }

    /** Refuses a study that would fill the memory or the disk. */
    static void checkRoom(double neededBytes, long freeBytes, String where, String options) {
        if (neededBytes > freeBytes) {
            throw new BadInputException("This study needs about " + Unit.BYTES.show(neededBytes) + " of " + where
                    + ", and " + Unit.BYTES.show((double) freeBytes) + " is free. Lower " + options + ".");
        }
    }
}
