package dev.quiver.bench.job.batch;

import static java.util.stream.Collectors.joining;

import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import java.util.LinkedHashMap;
import java.util.Map;

/** Says where a row's time goes. */
public final class Breakdown {
    /** Smaller parts are within the error of the shares. */
    private static final double LEAST_SHARE = 0.04;

    private Breakdown() {}

    /** Such as "page faults 67%, allocating and copying 20%, the checksum 13%.", largest first. */
    public static String of(Row row, BatchJob job, Workload workload) {
        String coding = job.readsStoredData() ? "decompression" : "compression";
        double codec = row.number(Figures.CODEC_SHARE.key());
        Map<String, Double> parts = new LinkedHashMap<>();
        parts.put(
                job.callsKernel(workload) ? "the kernel (I/O and page faults)" : "page faults",
                row.number(Figures.KERNEL_SHARE.key()));
        parts.put(coding, codec);
        parts.put(Double.isNaN(codec) ? coding + " and copying" : job.copying(), row.number(Figures.COPY_SHARE.key()));
        parts.values().removeIf(share -> share.isNaN());
        parts.put(
                "the checksum",
                1 - parts.values().stream().mapToDouble(Double::doubleValue).sum());
        return parts.entrySet().stream()
                        .filter(part -> part.getValue() >= LEAST_SHARE)
                        .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
                        .map(part -> part.getKey() + " " + Unit.SHARE.show(part.getValue()))
                        .collect(joining(", ", "", "."))
                + (codec > 0.5 ? " No allocator changes the " + coding + "." : "");
    }
}
