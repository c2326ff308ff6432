package dev.quiver.bench.job.batch;

import java.io.IOException;

/** Does a job in this JVM, as a fork would. */
public final class Passes {
    private Passes() {}

    /** Of the second pass, when the pools hand out used memory. A leak throws. */
    public static String checksum(BatchJob job, Stage stage) throws IOException {
        try (Crew crew =
                new Crew(stage.contender(), job.load(stage), stage.workload().reader(), 1)) {
            Worker worker = crew.hands().get(0).worker();
            for (int passes = 0; passes < 2; ) {
                passes += worker.next() ? 0 : 1;
            }
            return worker.checksum();
        }
    }
}
