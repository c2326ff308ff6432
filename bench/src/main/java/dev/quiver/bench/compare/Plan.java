package dev.quiver.bench.compare;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.quiver.bench.job.batch.BatchJob;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.JmhTrial;
import dev.quiver.bench.measure.Point;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** What a comparison is to measure, in turns. A turn's data are deleted before the next begins. */
public record Plan(Grid grid, List<Turn> turns, UnaryOperator<JmhTrial> adjust) {
    /**
     * Points that are interleaved.
     *
     * @param rests whether to find what each row holds once idle
     */
    record Turn(List<Point> points, Effort effort, boolean rests) {
        List<Setting> settings() {
            return points.stream().map(Setting::at).distinct().toList();
        }
    }

    /** One turn, for findings that set one workload against another. */
    public static Plan together(Grid grid, Effort effort, UnaryOperator<JmhTrial> adjust) {
        return new Plan(grid, List.of(new Turn(grid.points(), effort, false)), adjust);
    }

    /** A turn for each setting, so that only one copy of the data exists and Ctrl-C finds whole ones finished. */
    static Plan inTurn(Grid grid, Function<BatchJob, Effort> effort, Predicate<BatchJob> rests) {
        List<Turn> turns = new ArrayList<>();
        grid.points().stream()
                .collect(groupingBy(Setting::at, LinkedHashMap::new, toList()))
                .forEach((setting, points) ->
                        turns.add(new Turn(points, effort.apply(setting.job()), rests.test(setting.job()))));
        return new Plan(grid, turns, UnaryOperator.identity());
    }

    int forks() {
        return turns.stream()
                .mapToInt(turn -> turn.points.size() * turn.effort.forks())
                .sum();
    }
}
