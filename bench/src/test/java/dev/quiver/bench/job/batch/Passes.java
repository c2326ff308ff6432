package dev.quiver.bench.job.batch;

import java.io.IOException;

/** Does a job in this JVM, as a fork would. */
public final class Passes {
    private Passes() {}

    /** Of the second pass, when the pools hand out used memory. A leak throws. */
    public static String checksum(BatchJob job, JobSetup stage) throws IOException {
        try (Work work = job.load(stage);
                Workers workers =
                        new Workers(stage.contender(), work, stage.workload().reader(), 1)) {
            Worker worker = workers.hands().get(0).worker();
            worker.finishPass();
            worker.finishPass();
            return worker.verify();
        }
    }
}
