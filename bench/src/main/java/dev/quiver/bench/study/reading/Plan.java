package dev.quiver.bench.study.reading;

import dev.quiver.bench.profiler.MemoryProfiler;
import dev.quiver.bench.read.ClassArchive;
import dev.quiver.bench.read.Dataset;
import dev.quiver.bench.read.Knob;
import dev.quiver.bench.read.Reading;
import dev.quiver.bench.read.Workload;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.runner.Contender;
import dev.quiver.bench.runner.Effort;
import dev.quiver.bench.runner.JmhRunner;
import dev.quiver.bench.runner.Job;
import dev.quiver.bench.runner.Outcome;
import dev.quiver.bench.runner.Progress;
import dev.quiver.bench.study.Grid;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A study's own workloads with the user's flags laid over them, and the allocators that read each. */
final class Plan {
    static final String BATCH_BYTES = "batchBytes";

    /** These change the forks and not the data, so workloads that differ in them alone share a file. */
    private static final Set<Knob> OF_FORKS =
            Set.of(Knob.THREADS, Knob.SOURCE, Knob.GC, Knob.JVM_FLAGS, Knob.CPUS, Knob.NUMA_NODE);

    private final List<Workload> typed;
    private final Map<Workload, Set<String>> allocators = new LinkedHashMap<>();

    /** @param typed each combination of the user's flags */
    Plan(List<Workload> typed) {
        this.typed = typed;
    }

    void add(Workload own, List<Contender> contenders) {
        for (Workload flags : typed) {
            Map<Knob, Object> knobs = new EnumMap<>(Knob.class);
            knobs.putAll(own.given());
            if (flags.setsBatches()) {
                knobs.keySet().removeIf(knob -> knob.setsBatches() || knob == Knob.ROWS);
            }
            knobs.putAll(flags.given());
            Set<String> names = allocators.computeIfAbsent(new Workload(knobs), key -> new LinkedHashSet<>());
            contenders.forEach(contender -> names.add(contender.name()));
        }
    }

    /** Runs it all interleaved, and gives the report its input, key columns and rows. */
    Readings measure(Report.Builder report, Effort effort, UnaryOperator<Job> adjust)
            throws IOException, InterruptedException {
        for (Workload workload : allocators.keySet()) {
            workload.shape().requireRoom(workload);
        }
        ClassArchive.prepare(allocators.values().stream().mapToInt(Set::size).sum() * effort.forks());
        Map<Workload, Dataset> files = new HashMap<>();
        try {
            Map<Job, Workload> jobs = new LinkedHashMap<>();
            for (Map.Entry<Workload, Set<String>> entry : allocators.entrySet()) {
                Workload workload = entry.getKey();
                Dataset data = data(workload, files);
                for (String allocator : entry.getValue()) {
                    Job job = adjust.apply(Reading.job(data, workload, allocator));
                    jobs.put(job.label(Grid.about(allocator, keys(workload))), workload);
                }
            }
            Readings readings = new Readings();
            for (Outcome<Job> outcome : JmhRunner.run(List.copyOf(jobs.keySet()), effort)) {
                Workload workload = Objects.requireNonNull(jobs.get(outcome.subject()));
                Row row = keys(workload).putAll(Reading.row(outcome));
                row.put(Reading.KERNEL_SHARE.key(), outcome.estimate(MemoryProfiler.KERNEL_SHARE));
                readings.add(workload, row);
                report.row(row);
            }
            describe(report);
            return readings;
        } finally {
            for (Dataset data : files.values()) {
                data.close();
            }
        }
    }

    private static Dataset data(Workload workload, Map<Workload, Dataset> files) throws IOException {
        Map<Knob, Object> knobs = new HashMap<>(workload.given());
        knobs.keySet().removeAll(OF_FORKS);
        Dataset data = files.get(new Workload(knobs));
        if (data == null) {
            Progress.say("Writing data in batches of "
                    + Unit.BYTES.show((double) workload.shape().batchBytes()));
            data = Dataset.generate(workload);
            files.put(new Workload(knobs), data);
        }
        return data;
    }

    /** What varies is a column, and what does not is part of the input. */
    private void describe(Report.Builder report) {
        Map<Knob, Object> fixed = new EnumMap<>(Knob.class);
        fixed.putAll(allocators.keySet().iterator().next().given());
        varied().forEach(fixed::remove);
        Reading.describe(report, fixed);
        varied().forEach(knob -> report.columns(column(knob)));
        report.columns(Reading.ALLOCATOR);
    }

    private Row keys(Workload workload) {
        Row row = new Row();
        List<String> words = new ArrayList<>();
        for (Knob knob : varied()) {
            row.put(knob.key(), workload.given().get(knob));
            if (workload.given().containsKey(knob)) {
                words.add(Grid.words(column(knob), row));
            }
        }
        return row.put(BATCH_BYTES, workload.shape().batchBytes()).put(Grid.CASE, String.join(", ", words));
    }

    private List<Knob> varied() {
        return Stream.of(Knob.values())
                .filter(knob -> allocators.keySet().stream()
                                .map(workload -> workload.given().get(knob))
                                .distinct()
                                .count()
                        > 1)
                .toList();
    }

    private static Column column(Knob knob) {
        Unit unit = switch (knob) {
            case BATCH_SIZE, BINARY_SIZE -> Unit.BYTES;
            case ROWS_PER_BATCH, ROWS, COLUMNS, THREADS, NUMA_NODE -> Unit.COUNT;
            default -> Unit.TEXT;
        };
        String label = knob.label();
        return Column.key(knob.key(), Character.toUpperCase(label.charAt(0)) + label.substring(1), unit);
    }
}
