package dev.quiver.bench.compare;

import dev.quiver.bench.cli.MeasureCommand;
import dev.quiver.bench.job.Jobs;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.program.ProgramComparison;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;

/** The main job: the same work under each allocator. */
@Command(
        name = "compare",
        description = "Compare allocators on an Arrow file, the built-in workload or your own program.",
        customSynopsis = {"quiver compare [OPTIONS] [FILE]", "       quiver compare [OPTIONS] -- COMMAND..."},
        sortOptions = false,
        modelTransformer = CompareCommand.Flags.class)
public final class CompareCommand extends MeasureCommand {
    @Parameters(
            paramLabel = "FILE",
            description = "An Arrow or Feather file (default: 1 KiB binaries in 100 MiB batches).")
    private List<String> operands = new ArrayList<>();

    @Override
    protected Report.Builder measure(Request request, Rounds rounds) throws IOException, InterruptedException {
        List<String> args = spec.root().commandLine().getParseResult().originalArgs();
        return args.contains("--")
                ? ofProgram(args.subList(args.indexOf("--") + 1, args.size()), request, rounds)
                : ofFile(request, rounds);
    }

    private Report.Builder ofProgram(List<String> command, Request request, Rounds rounds)
            throws IOException, InterruptedException {
        if (command.isEmpty()) {
            throw new BadInputException("No command follows --. Write it like: quiver compare -- java -jar app.jar");
        }
        if (operands.size() > command.size()) {
            throw new BadInputException("compare takes a FILE or a command after --, not both.");
        }
        for (Knob<?> knob : request.typed().keySet()) {
            if (!Set.of(Contender.KNOB, Request.VARY, Effort.FORKS, Workload.CPUS, Workload.NUMA_NODE)
                    .contains(knob)) {
                throw new BadInputException(
                        knob.flag() + " is for a job on a file, and does nothing for a program. Leave it out.");
            }
        }
        return ProgramComparison.run(new Workload(Workloads.one(request, false)).launcher(), command, request, rounds);
    }

    private Report.Builder ofFile(Request request, Rounds rounds) throws IOException, InterruptedException {
        if (operands.size() > 1) {
            throw new BadInputException("compare takes one FILE, and got " + Text.shell(operands)
                    + ". To compare a program, put -- before its command.");
        }
        Path file = operands.isEmpty() ? null : Path.of(operands.get(0));

        return FileComparison.run(file, request, rounds);
    }

    /** The flags of {@code sweep} too. */
    static final class Flags implements IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec command) {
            return add(command, List.of(Jobs.KNOB), Workload.KNOBS, Effort.KNOBS);
        }
    }
}
