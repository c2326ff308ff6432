package dev.quiver.bench.study;

import static java.util.stream.Collectors.joining;

import dev.quiver.bench.cli.MeasureCommand;
import dev.quiver.bench.cli.OutputOptions;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Progress;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Format;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.study.alloc.AllocationStudy;
import dev.quiver.bench.study.buffers.PoolStudy;
import dev.quiver.bench.study.columns.ColumnReadsStudy;
import dev.quiver.bench.study.common.Finding;
import dev.quiver.bench.study.common.Study;
import dev.quiver.bench.study.echo.EchoStudy;
import dev.quiver.bench.study.footprint.FootprintStudy;
import dev.quiver.bench.study.reading.BatchFootprintStudy;
import dev.quiver.bench.study.reading.PageFaultsStudy;
import dev.quiver.bench.study.rocks.RocksStudy;
import dev.quiver.bench.study.tls.TlsStudy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Stack;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;

/** Lists the studies, which are its subcommands. */
@Command(
        name = "study",
        description = "Repeat a published experiment; with no name, list them.",
        synopsisSubcommandLabel = "[NAME]",
        commandListHeading = "Studies:%n",
        preprocessor = StudyCommand.NameFirst.class,
        modelTransformer = StudyCommand.Subcommands.class)
public final class StudyCommand implements Callable<Integer> {
    private static final List<Study> ALL = List.of(
            new PageFaultsStudy(),
            new BatchFootprintStudy(),
            new ColumnReadsStudy(),
            new PoolStudy(),
            new TlsStudy(),
            new EchoStudy(),
            new RocksStudy(),
            new FootprintStudy(),
            new AllocationStudy());

    @Mixin
    private OutputOptions output;

    @Parameters(hidden = true)
    private List<String> strangers = new ArrayList<>();

    @Override
    public Integer call() throws IOException {
        if (!strangers.isEmpty()) {
            throw new BadInputException("'" + String.join(" ", strangers) + "' names no study. The studies are "
                    + ALL.stream().map(study -> study.name).collect(joining(", ")) + ".");
        }
        Report.Builder list = Report.builder("studies", "Studies")
                .columns(Column.key("study", "Study"), Column.of("question", "Question", Unit.TEXT));
        ALL.forEach(study -> list.row(new Row().put("study", study.name).put("question", study.question)));
        output.emit(list.conclude("Run one with ./quiver study NAME; --quick is brief, and --help shows its knobs.")
                .build());
        return 0;
    }

    /** Runs one study. Exits with 1 if any measurement failed, after printing the others. */
    @Command
    static final class One extends MeasureCommand {
        private final Study study;

        One(Study study) {
            this.study = study;
        }

        @Override
        protected Report.Builder measure(Request request, Rounds rounds) throws IOException, InterruptedException {
            return study.report(request, rounds);
        }

        @Override
        protected int finish(Report report) throws IOException {
            output.emit(report);
            if (output.format() == Format.CSV) {
                // CSV has room for the measurements alone.
                Finding.lines(report).forEach(Progress::say);
            }
            return report.results().stream().anyMatch(row -> row.failure().isPresent()) ? 1 : 0;
        }
    }

    static final class Subcommands implements IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec command) {
            for (Study study : ALL) {
                CommandSpec one =
                        MeasureCommand.add(CommandSpec.forAnnotatedObject(new One(study)), study.knobs, Effort.KNOBS);
                one.usageMessage().description(study.question).footer(study.footer);
                command.addSubcommand(study.name, one);
            }
            // After a misspelt name, its flags are no news.
            command.parser().stopAtPositional(true);
            return command;
        }
    }

    /** Lets the name come in any letter case, and after the study's options as well as before them. */
    static final class NameFirst implements IParameterPreprocessor {
        @Override
        public boolean preprocess(Stack<String> args, CommandSpec command, ArgSpec arg, Map<String, Object> info) {
            for (int i = args.size() - 1; i >= 0; i--) {
                String name = args.get(i).toLowerCase(Locale.ROOT).replace('_', '-');
                if (command.subcommands().containsKey(name)) {
                    args.remove(i);
                    args.push(name);
                    return false;
                }
            }
            return false;
        }
    }
}
