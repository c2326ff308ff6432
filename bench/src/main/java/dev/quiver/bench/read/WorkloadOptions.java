package dev.quiver.bench.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.quiver.bench.cli.BadInputException;
import dev.quiver.bench.report.Text;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Gives a command a flag for each {@link Knob}, and reads them back. */
public final class WorkloadOptions implements CommandLine.IModelTransformer {
    /** The comma of 10,000 starts no new value; that of 100,200 does, as no list is likely to hold a 000. */
    private static final Pattern SEPARATOR = Pattern.compile(",(?!0\\d\\d(?:,|$))");

    @Override
    public CommandSpec transform(CommandSpec command) {
        for (Knob knob : Knob.values()) {
            command.addOption(OptionSpec.builder(knob.flag())
                    .paramLabel(knob.paramLabel())
                    .description(knob.description())
                    .type(String[].class)
                    .build());
        }
        return command;
    }

    /** The one workload that the flags describe. */
    public static Workload one(CommandSpec command, boolean hasFile) throws IOException, InterruptedException {
        Workload workload = Workload.DEFAULT;
        for (Map.Entry<Knob, List<String>> entry : typed(command, hasFile).entrySet()) {
            Knob knob = entry.getKey();
            if (entry.getValue().size() > 1 && knob != Knob.JVM_FLAGS) {
                throw new BadInputException(knob.flag() + " is given twice. To vary it, use: quiver sweep");
            }
            workload = workload.with(knob, String.join(" ", entry.getValue()));
        }
        return checked(workload);
    }

    /** Every combination of the flags' values, which come with commas or by repeating a flag. */
    public static List<Workload> all(CommandSpec command, boolean hasFile) throws IOException, InterruptedException {
        List<Workload> workloads = List.of(Workload.DEFAULT);
        for (Map.Entry<Knob, List<String>> entry : typed(command, hasFile).entrySet()) {
            Knob knob = entry.getKey();
            List<String> values = entry.getValue().stream()
                    .flatMap(text -> knob.allowsCommas() ? Stream.of(text) : Stream.of(SEPARATOR.split(text)))
                    .toList();
            workloads = workloads.stream()
                    .flatMap(workload -> values.stream().map(value -> workload.with(knob, value)))
                    .distinct()
                    .toList();
            if (workloads.isEmpty()) {
                throw new BadInputException(knob.flag() + " has no value.");
            }
        }
        for (Workload workload : workloads) {
            checked(workload);
        }
        return workloads;
    }

    private static Map<Knob, List<String>> typed(CommandSpec command, boolean hasFile) {
        Map<Knob, List<String>> typed = new EnumMap<>(Knob.class);
        for (Knob knob : Knob.values()) {
            String[] values = command.findOption(knob.flag()).getValue();
            if (values != null) {
                if (hasFile && knob.builtInOnly()) {
                    throw new BadInputException(knob.flag()
                            + " is for the built-in data, so it cannot go with a FILE. Leave one of them out.");
                }
                typed.put(knob, List.of(values));
            }
        }
        if (typed.containsKey(Knob.BATCH_SIZE) && typed.containsKey(Knob.ROWS_PER_BATCH)) {
            throw new BadInputException("--batch-size and --rows-per-batch say the same thing. Give one of them.");
        }
        return typed;
    }

    /** Tries taskset and numactl once, so that a missing program or CPU is one error and not a table of them. */
    private static Workload checked(Workload workload) throws IOException, InterruptedException {
        if (workload.launcher().isEmpty()) {
            return workload;
        }
        ProcessBuilder probe = new ProcessBuilder(
                Stream.concat(workload.launcher().stream(), Stream.of("true")).toList());
        Process process;
        try {
            process = probe.redirectErrorStream(true).start();
        } catch (IOException e) {
            String program = probe.command().get(0);
            throw new BadInputException(
                    program.equals("numactl")
                            ? "--numa-node needs numactl, which is not installed. Debian's package is numactl."
                            : "--cpus needs taskset, which is not installed. Debian's package is util-linux.");
        }
        String said = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new BadInputException("This machine refuses " + Text.shell(workload.launcher()) + " ("
                    + said.lines().findFirst().orElse("") + "). Check --cpus and --numa-node.");
        }
        return workload;
    }
}
