package dev.quiver.bench.compare;

import dev.quiver.bench.job.Jobs;
import dev.quiver.bench.job.data.Dataset;
import dev.quiver.bench.job.data.StockReading;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Point;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.IOUtils;

/** The data that the points of a comparison start from: built-in, the user's file, or copies of it. */
final class Datasets implements Closeable {
    private final Optional<Dataset> original;
    private final Map<Point, Dataset> files = new HashMap<>();

    Datasets(Optional<Dataset> original) {
        this.original = original;
    }

    /** Settings that differ only in how the data are used share a file. */
    Dataset of(Setting setting) throws IOException {
        Point stored = stored(setting);
        Point key = setting.job().readsStoredData() && original.isPresent()
                ? stored.with(Jobs.KNOB, Jobs.READ.name)
                : stored;
        Dataset data = files.get(key);
        if (data == null) {
            // The threads only bound the size of a default batch.
            Workload workload =
                    new Workload(stored.with(setting.workload().given().only(Workload.THREADS::equals)));
            data = original.isEmpty()
                    ? Dataset.generate(workload)
                    : asItIs(setting).isPresent()
                            ? original.get()
                            : original.get().copy(inOwnCodec(workload, setting));
            files.put(key, data);
        }
        return data;
    }

    /** The user's file, where the setting's job works on that and on no copy. */
    Optional<Dataset> asItIs(Setting setting) {
        return original.filter(data -> data.isEmpty()
                || (stored(setting).equals(Point.EMPTY) && setting.job().readsStoredData()));
    }

    /** A job that reads is as fast as its codec lets it be, so its copy keeps the file's unless the user names another. */
    private Workload inOwnCodec(Workload workload, Setting setting) {
        return setting.workload().given().has(Workload.CODEC) || !setting.job().readsStoredData()
                ? workload
                : workload.with(
                        Workload.CODEC,
                        StockReading.storage(original.orElseThrow()).codec());
    }

    /** Deletes the temporary files. */
    @Override
    public void close() throws IOException {
        IOUtils.close(files.values().toArray(Closeable[]::new));
        files.clear();
    }

    /** The knobs that shape the file. */
    private static Point stored(Setting setting) {
        return setting.workload()
                .given()
                .only(knob -> Workload.OF_BATCHES.contains(knob)
                        || Workload.OF_BUILT_IN_DATA.contains(knob)
                        || (knob.equals(Workload.CODEC) && setting.job().readsStoredData()));
    }
}
