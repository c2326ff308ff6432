package dev.quiver.bench.compare;

import dev.quiver.bench.cli.AllocatorOptions;
import dev.quiver.bench.cli.BadInputException;
import dev.quiver.bench.cli.EffortOptions;
import dev.quiver.bench.cli.OutputOptions;
import dev.quiver.bench.read.Knob;
import dev.quiver.bench.read.Reading;
import dev.quiver.bench.read.WorkloadOptions;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The main job: the same work under each allocator. */
@Command(
        name = "compare",
        description = "Compare allocators on an Arrow file, the built-in workload or your own program.",
        customSynopsis = {"quiver compare [OPTIONS] [FILE]", "       quiver compare [OPTIONS] -- COMMAND..."},
        sortOptions = false,
        modelTransformer = WorkloadOptions.class)
public final class CompareCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Parameters(
            paramLabel = "FILE",
            description = "An Arrow or Feather file (default: 1 KiB binaries in 100 MiB batches).")
    private List<String> operands = new ArrayList<>();

    @Mixin
    private AllocatorOptions allocators;

    @Mixin
    private OutputOptions output;

    @Mixin
    private EffortOptions effort;

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<String> args = spec.root().commandLine().getParseResult().originalArgs();
        Report report = args.contains("--") ? ofProgram(args.subList(args.indexOf("--") + 1, args.size())) : ofFile();
        output.emit(report);
        return Reading.exitCode(report.results());
    }

    private Report ofProgram(List<String> command) throws IOException, InterruptedException {
        if (command.isEmpty()) {
            throw new BadInputException("No command follows --. Write it like: quiver compare -- java -jar app.jar");
        }
        if (operands.size() > command.size()) {
            throw new BadInputException("compare takes a FILE or a command after --, not both.");
        }
        Stream<String> knobs = Stream.of(Knob.values())
                .filter(knob -> knob != Knob.CPUS && knob != Knob.NUMA_NODE)
                .map(Knob::flag);
        for (String flag : Stream.concat(knobs, Stream.of("--warmup", "--iterations", "--time"))
                .toList()) {
            if (spec.commandLine().getParseResult().hasMatchedOption(flag)) {
                throw new BadInputException(
                        flag + " is for reading a file, and does nothing for a program. Leave it out.");
            }
        }
        List<String> launched = Stream.concat(WorkloadOptions.one(spec, false).launcher().stream(), command.stream())
                .toList();
        return ProgramComparison.run(launched, allocators, effort);
    }

    private Report ofFile() throws IOException, InterruptedException {
        if (operands.size() > 1) {
            throw new BadInputException("compare takes one FILE, and got " + Text.shell(operands)
                    + ". To compare a program, put -- before its command.");
        }
        Path file = operands.isEmpty() ? null : Path.of(operands.get(0));
        if (file != null) {
            output.protect(file);
        }
        return FileComparison.run(
                file, WorkloadOptions.one(spec, file != null), allocators.chosenOrAll(Reading.EXTRAS), effort);
    }
}
