package dev.quiver.bench.measure;

import dev.quiver.bench.report.Row;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The row of each point that was measured. */
public final class Results {
    private final Map<Point, Row> rows = new LinkedHashMap<>();

    public void put(Point point, Row row) {
        rows.put(point, row);
    }

    /** An empty row if the point was not measured. */
    public Row at(Point point) {
        return rows.getOrDefault(point, new Row());
    }

    public List<Row> rows() {
        return List.copyOf(rows.values());
    }

    public Stream<Point> points() {
        return rows.keySet().stream();
    }

    /** The rows that share a point but for their allocator, by that point. */
    public Map<Point, List<Row>> bySetting() {
        return points().collect(Collectors.groupingBy(
                point -> point.without(Contender.KNOB),
                LinkedHashMap::new,
                Collectors.mapping(this::at, Collectors.toList())));
    }
}
