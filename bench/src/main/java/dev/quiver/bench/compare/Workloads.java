package dev.quiver.bench.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.quiver.bench.job.Jobs;
import dev.quiver.bench.job.batch.BatchJob;
import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.Point;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Text;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Turns the flags into the points of a grid, and refuses those that do not go together. */
public final class Workloads {
    private Workloads() {}

    /** The one workload that the flags describe. */
    public static Point one(Request request, boolean hasFile) throws IOException, InterruptedException {
        Point point = Point.EMPTY;
        for (Knob<?> knob : given(request, hasFile)) {
            List<String> texts = requireNonNull(request.typed().get(knob));
            if (texts.size() > 1 && !knob.equals(Workload.JVM_FLAGS)) {
                throw new BadInputException(knob.flag() + " is given twice. To vary it, use: quiver sweep");
            }
            point = with(point, knob, String.join(" ", texts));
        }
        probe(new Workload(point).launcher());
        return point;
    }

    /** Every combination of the flags' values. */
    public static Grid all(Request request, boolean hasFile) throws IOException, InterruptedException {
        Grid grid = Grid.UNIT;
        for (Knob<?> knob : given(request, hasFile)) {
            grid = grid.by(knob, request, List.of());
        }
        for (List<String> launcher : grid.points().stream()
                .map(point -> new Workload(point).launcher())
                .distinct()
                .toList()) {
            probe(launcher);
        }
        return grid;
    }

    /** Each workload under each of the jobs, less the knobs that a job does not obey. Some job must obey each. */
    public static Grid under(List<BatchJob> jobs, Grid workloads) {
        for (Knob<?> knob : workloads.knobs()) {
            boolean asksSomething = workloads.points().stream()
                    .anyMatch(point -> !Objects.equals(point.field(knob), Workload.PLAIN.field(knob)));
            if (asksSomething && jobs.stream().noneMatch(job -> obeys(job, knob))) {
                throw unsuited(knob.flag(), jobs, job -> obeys(job, knob));
            }
        }
        return Grid.UNIT
                .by(Jobs.KNOB, jobs.stream().map(job -> job.name).toList())
                .flatMap(job -> workloads.points().stream()
                        .map(point -> job.with(point.only(knob -> obeys(Jobs.at(job), knob)))));
    }

    /** Each point under the rows that the user named, or else the usual ones, less those that its job cannot run. */
    public static Grid byRow(Grid settings, Request request, Function<Setting, List<String>> usual) {
        List<String> named = request.allocators(List.of(), Figures.EXTRA_ROWS);
        List<BatchJob> jobs =
                settings.points().stream().map(Jobs::at).distinct().toList();
        for (String row : named) {
            if (jobs.stream().noneMatch(job -> runs(job, row))) {
                throw unsuited("The row " + row, jobs, job -> runs(job, row));
            }
        }
        return settings.by(
                Contender.KNOB,
                point -> (named.isEmpty() ? request.varied(usual.apply(Setting.at(point))) : named)
                        .stream().filter(row -> runs(Jobs.at(point), row)).toList());
    }

    private static boolean obeys(BatchJob job, Knob<?> knob) {
        return !Workload.OF_SOME_JOBS.contains(knob) || job.knobs.contains(knob);
    }

    private static boolean runs(BatchJob job, String row) {
        return Figures.isAllocator(row) || job.extraRows.stream().anyMatch(Contender.of(row)::is);
    }

    private static BadInputException unsuited(String what, List<BatchJob> chosen, Predicate<BatchJob> suits) {
        return new BadInputException(what + " does not go with --job "
                + chosen.stream().map(job -> job.name).collect(joining(",")) + ". It is for "
                + Jobs.ALL.stream().filter(suits).map(job -> job.name).collect(joining(", ")) + ".");
    }

    private static <T> Point with(Point point, Knob<T> knob, String text) {
        return point.with(knob, knob.parse(text));
    }

    private static List<Knob<?>> given(Request request, boolean hasFile) {
        List<Knob<?>> knobs = Workload.KNOBS.stream().filter(request::has).toList();
        for (Knob<?> knob : knobs) {
            if (hasFile && Workload.OF_BUILT_IN_DATA.contains(knob)) {
                throw new BadInputException(
                        knob.flag() + " is for the built-in data, so it cannot go with a FILE. Leave one of them out.");
            }
        }
        if (request.has(Workload.BATCH_SIZE) && request.has(Workload.ROWS_PER_BATCH)) {
            throw new BadInputException("--batch-size and --rows-per-batch say the same thing. Give one of them.");
        }
        return knobs;
    }

    /** Tries taskset and numactl once, so that a missing program or CPU is one error and not a table of them. */
    private static void probe(List<String> launcher) throws IOException, InterruptedException {
        if (launcher.isEmpty()) {
            return;
        }
        Process process;
        try {
            process = new ProcessBuilder(
                            Stream.concat(launcher.stream(), Stream.of("true")).toList())
                    .redirectErrorStream(true)
                    .start();
        } catch (IOException e) {
            throw new BadInputException(
                    launcher.get(0).equals("numactl")
                            ? "--numa-node needs numactl, which is not installed. Debian's package is numactl."
                            : "--cpus needs taskset, which is not installed. Debian's package is util-linux.");
        }
        String said = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new BadInputException("This machine refuses " + Text.shell(launcher) + " ("
                    + said.lines().findFirst().orElse("") + "). Check --cpus and --numa-node.");
        }
    }
}
