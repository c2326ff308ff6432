package dev.quiver.bench.study.reading;

import dev.quiver.bench.read.Reading;
import dev.quiver.bench.read.Workload;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.study.Grid;
import dev.quiver.internal.Allocators;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The measured rows by workload. The published figures are stock Netty's, so findings rest on its rows. */
final class Readings {
    private final Map<Workload, List<Row>> rows = new LinkedHashMap<>();

    void add(Workload workload, Row row) {
        List<Row> peers = rows.computeIfAbsent(workload, key -> new ArrayList<>());
        peers.add(row);
        Reading.putRatios(peers, Reading.GBPS.key(), /* higherIsBetter= */ true);
    }

    /** The workloads that stock Netty read. */
    List<Workload> where(Predicate<Workload> wanted) {
        return rows.keySet().stream()
                .filter(workload -> !Double.isNaN(netty(workload).number(Reading.GBPS.key())))
                .filter(wanted)
                .toList();
    }

    Optional<Workload> first(Predicate<Workload> wanted) {
        return where(wanted).stream().findFirst();
    }

    /** An empty row if it was not measured. */
    Row netty(Workload workload) {
        return Grid.first(Grid.where(rows.getOrDefault(workload, List.of()), Reading.ALLOCATOR, Allocators.NETTY));
    }
}
