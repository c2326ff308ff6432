package dev.quiver.bench.job.batch;

import static java.util.Objects.requireNonNull;

import dev.quiver.bench.job.data.ReaderStyle;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Forks;
import dev.quiver.bench.measure.JmhTrial;
import dev.quiver.bench.measure.Sample;
import dev.quiver.bench.measure.TrialException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/** The row that does a job in Arrow C++, through the pyarrow of the {@code python3} on the path. */
public final class Pyarrow {
    public static final String ROW = "pyarrow";

    public static final String NOTE =
            "pyarrow does the job in Arrow C++ on one thread, with its own default allocator, and"
                    + " reads from the cached file whatever the source. On small batches Python's own time shows.";

    private static final String PYTHON = "python3";
    private static final String SCRIPT = "pyarrow_job.py";

    private static @Nullable Boolean installed;

    private Pyarrow() {}

    /** Empty if it can do this workload here. */
    public static synchronized Optional<String> whyNot(Workload workload) {
        if (workload.threads() > 1 || workload.reader() != ReaderStyle.CHECKSUM) {
            return Optional.of("pyarrow runs on one thread, and with --reader checksum only");
        }
        installed = installed == null ? find() : installed;
        return installed
                ? Optional.empty()
                : Optional.of("python3 has no pyarrow; install it with: pip install pyarrow");
    }

    /** Runs one process, which takes the parameters of the job's JMH trial and answers as its fork would. */
    static Sample run(BatchJob job, Input input, JmhTrial trial, Effort effort)
            throws TrialException, IOException, InterruptedException {
        Optional<String> whyNot = whyNot(input.workload());
        if (whyNot.isPresent()) {
            throw new TrialException(whyNot.get());
        }
        List<String> command = new ArrayList<>(trial.launcher());
        command.addAll(List.of(PYTHON, script().toString()));
        trial.param("job", job)
                .param("iterations", effort.iterations())
                .param("time", effort.iterationTime())
                .params()
                .forEach((name, value) -> command.add(name + "=" + value));
        Sample sample = Forks.run(command, Map.of());
        // Bytes that no value uses may differ between the two libraries, which is no fault of an allocator.
        if (!sample.fact(Figures.CHECKSUM).equals(Optional.of(input.checksum()))) {
            throw new TrialException(
                    "pyarrow's buffers for these data differ from Arrow Java's, so its work cannot be checked");
        }
        return sample;
    }

    private static synchronized Path script() throws IOException {
        Path script = Cleanup.folder().resolve(SCRIPT);
        if (!Files.exists(script)) {
            PathUtils.copyFile(requireNonNull(Pyarrow.class.getResource(SCRIPT)), script);
        }
        return script;
    }

    private static boolean find() {
        try {
            Forks.run(List.of(PYTHON, "-c", "import pyarrow"), Map.of());
            return true;
        } catch (TrialException | IOException | InterruptedException e) {
            return false;
        }
    }
}
