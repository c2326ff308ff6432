package dev.quiver.bench.job.batch;

import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Contender;
import java.nio.file.Path;

/** What a fork is to do its job on, and under which row's name. */
public record JobSetup(Path file, int mostBatches, Contender contender, Workload workload) {}
