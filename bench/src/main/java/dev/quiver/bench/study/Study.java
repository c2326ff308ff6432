package dev.quiver.bench.study;

import dev.quiver.bench.cli.EffortOptions;
import dev.quiver.bench.cli.OutputOptions;
import dev.quiver.bench.report.Format;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.runner.Effort;
import dev.quiver.bench.runner.Progress;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/**
 * One published experiment, repeated. A study is a subcommand of {@link StudyCommand}: its {@code @Command} gives its
 * name and the question that it answers, and its own options are its knobs.
 */
public abstract class Study implements Callable<Integer> {
    @Mixin
    protected EffortOptions effort;

    @Mixin
    private OutputOptions output;

    @Spec
    protected CommandSpec spec;

    /** Measures, adds the columns, rows and charts to the report, and returns a finding for each published claim. */
    protected abstract List<Finding> run(Report.Builder report) throws IOException, InterruptedException;

    /** How long to measure, which the report is told too. */
    protected final Effort chooseEffort(Report.Builder report, Effort full, Effort quick) {
        Effort chosen = effort.choose(full, quick);
        chosen.describe(report);
        return chosen;
    }

    /** Exits with 1 if any measurement failed, after printing the others. */
    @Override
    public Integer call() throws IOException, InterruptedException {
        Report.Builder builder =
                Report.builder("study", spec.name() + ": " + spec.usageMessage().description()[0]);
        List<Finding> findings = run(builder.input("study", spec.name()));
        Report report = builder.table(Finding.table(findings))
                .conclude(Finding.summary(findings))
                .build();
        output.emit(report);
        if (output.format() == Format.CSV) {
            // CSV has room for the measurements alone.
            findings.forEach(finding -> Progress.say(finding.line()));
        }
        return report.results().stream().anyMatch(row -> row.failure().isPresent()) ? 1 : 0;
    }
}
