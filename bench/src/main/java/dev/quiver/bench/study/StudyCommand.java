package dev.quiver.bench.study;

import dev.quiver.bench.alloc.AllocationStudy;
import dev.quiver.bench.cli.BadInputException;
import dev.quiver.bench.cli.OutputOptions;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.study.buffers.PoolStudy;
import dev.quiver.bench.study.columns.ColumnReadsStudy;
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
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;
import picocli.CommandLine.Unmatched;

/** Lists the studies, which are its subcommands. */
@Command(
        name = "study",
        description = "Repeat a published experiment; with no name, list them.",
        synopsisSubcommandLabel = "[NAME]",
        commandListHeading = "Studies:%n",
        preprocessor = StudyCommand.NameFirst.class,
        subcommands = {
            PageFaultsStudy.class,
            BatchFootprintStudy.class,
            ColumnReadsStudy.class,
            PoolStudy.class,
            TlsStudy.class,
            RocksStudy.class,
            FootprintStudy.class,
            AllocationStudy.class
        })
public final class StudyCommand implements Callable<Integer> {
    @Mixin
    private OutputOptions output;

    @Unmatched
    private List<String> unmatched = new ArrayList<>();

    @Spec
    private CommandSpec spec;

    @Override
    public Integer call() throws IOException {
        if (!unmatched.isEmpty()) {
            throw new BadInputException("'" + String.join(" ", unmatched) + "' names no study. The studies are "
                    + String.join(", ", spec.subcommands().keySet()) + ".");
        }
        Report.Builder list = Report.builder("studies", "Studies")
                .columns(Column.key("study", "Study"), Column.of("question", "Question", Unit.TEXT));
        spec.subcommands()
                .forEach((name, study) -> list.row(new Row()
                        .put("study", name)
                        .put("question", study.getCommandSpec().usageMessage().description()[0])));
        output.emit(list.conclude("Run one with ./quiver study NAME; --quick is brief, and --help shows its knobs.")
                .build());
        return 0;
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
