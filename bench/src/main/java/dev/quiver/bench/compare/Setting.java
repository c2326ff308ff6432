package dev.quiver.bench.compare;

import dev.quiver.bench.job.Jobs;
import dev.quiver.bench.job.batch.BatchJob;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Point;

/** One job on one workload: a point less its row. */
record Setting(BatchJob job, Workload workload) {
    static Setting at(Point point) {
        return new Setting(Jobs.at(point), new Workload(point.without(Jobs.KNOB, Contender.KNOB)));
    }
}
