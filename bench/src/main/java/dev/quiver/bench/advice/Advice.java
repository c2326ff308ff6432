package dev.quiver.bench.advice;

import static java.util.stream.Collectors.joining;

import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Load;
import dev.quiver.bench.measure.Ranking;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.settings.Allocators;
import dev.quiver.spi.PoolProvider;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Chooses an allocator by its speed and its memory, and says why.
 *
 * <p>A row is worth a switch if it is faster than the baseline beyond the noise, and by more than it is larger. Of those
 * that are level with the fastest, the leanest are kept: at their peak first, then once idle. What is left is a tie. It is called one, and is broken by what each allocator asks of the user, so that noise does not change the advice from run to run.
 */
public final class Advice {
    private static final String NAME = Contender.KNOB.key();

    /** A smaller gain is real, perhaps, but no reason to change a program's allocator. */
    private static final double LEAST_GAIN = 1.05;

    /** A row whose mean is further behind than this is not level, however wide its interval. */
    private static final double MOST_BEHIND = 1.3;

    // JVMs that do the same work differ in resident size by less than this share and these bytes together.
    private static final double SAME_MEMORY_FACTOR = 1.1;
    private static final long SAME_MEMORY_BYTES = 32 << 20;

    private final Ranking ranking;
    private final Column peak;
    private final List<Row> level;
    private final List<Row> lean;
    private final Optional<Row> tooLarge;

    /** Ranks those of the rows that a program can be given. */
    public Advice(List<Row> rows, Column speed, Column peak) {
        List<Row> allocators =
                rows.stream().filter(row -> Figures.isAllocator(name(row))).toList();
        this.peak = peak;
        ranking = Ranking.of(allocators, speed);
        List<Row> faster =
                ranking.rows().stream().filter(row -> gains(row, baseline())).toList();
        List<Row> worthIt =
                faster.stream().filter(row -> !costsMoreThanItGains(row)).toList();
        tooLarge = faster.stream().filter(this::costsMoreThanItGains).findFirst();
        List<Row> near = allocators.stream()
                .filter(row -> worthIt.contains(row) && ranking.advantage(worthIt.get(0), row) < MOST_BEHIND)
                .toList();
        // A row that ties with one of the best is as good, though a larger one beats it. Otherwise a wide interval
        // would be an advantage.
        level = unbeaten(near, leanest(unbeaten(near, worthIt)));
        lean = leanest(level);
    }

    public boolean isEmpty() {
        return ranking.rows().isEmpty();
    }

    /** Stock Netty, which a program has if it does nothing; without it, the slowest. */
    public Row baseline() {
        return ranking.stockNetty()
                .orElseGet(() -> ranking.rows().get(ranking.rows().size() - 1));
    }

    /** The baseline where nothing is worth a switch. */
    public Row choice() {
        return change().orElseGet(this::baseline);
    }

    /** Of a tie, the one that asks least; a pool that is only a reference comes after others. */
    public Optional<Row> change() {
        return lean.stream()
                .min(Comparator.comparingInt((Row row) -> drawbacks(row).size())
                        .thenComparing(row -> Contender.of(name(row)).has(PoolProvider.Trait.REFERENCE)));
    }

    /** The names of those that nothing measured tells from the choice. */
    public List<String> tied() {
        return lean.stream().filter(row -> row != choice()).map(Advice::name).toList();
    }

    /** Which rows take least memory, whatever their speed. Empty where there is nothing to choose. */
    public Optional<String> leastMemory() {
        List<Row> weighed = Ranking.of(ranking.rows(), peak).rows();
        List<Row> least = leanest(weighed);
        if (weighed.size() < 2) {
            return Optional.empty();
        }
        return Optional.of("Least memory: " + (least.size() == 1 ? "" : "a tie of ")
                + least.stream().map(Advice::name).collect(joining(", "))
                + (least.size() == 1 ? ", with " : "; the first has ")
                + memory(least.get(0)).orElseThrow() + ".");
    }

    /** The baseline, and the choice if that is another. */
    public Stream<Row> explained() {
        return isEmpty() ? Stream.empty() : Stream.of(baseline(), choice()).distinct();
    }

    /** The verdict, and then what it rests on. */
    public List<String> lines() {
        if (ranking.rows().size() < 2) {
            return List.of("No recommendation: fewer than two allocators were measured.");
        }
        List<String> lines = new ArrayList<>(List.of(verdict() + doubt()));
        tooLarge.filter(row -> gains(row, choice()))
                .ifPresent(row -> lines.add(name(row) + " is " + Unit.RATIO.show(ranking.advantage(row, baseline()))
                        + " as fast as " + title(baseline()) + ", but its peak is " + peak.show(row) + " against "
                        + peak.show(baseline()) + "."));
        change().ifPresent(choice -> {
            memory(choice)
                    .ifPresent(own -> lines.add("Memory: " + own + "; " + title(baseline()) + " has "
                            + memory(baseline()).orElse("no figure") + "."));
            List<Row> larger = level.stream().filter(row -> !lean.contains(row)).toList();
            if (!larger.isEmpty()) {
                lines.add(
                        (larger.stream().anyMatch(row -> gains(row, choice)) ? "As fast or a little faster" : "As fast")
                                + ", but with more memory: "
                                + larger.stream()
                                        .map(row ->
                                                name(row) + " (" + memory(row).orElseThrow() + ")")
                                        .collect(joining(", "))
                                + ".");
            }
            if (lean.size() > 1) {
                lines.add("What breaks the tie is what each asks of you: "
                        + lean.stream()
                                .map(row -> name(row) + " "
                                        + (drawbacks(row).isEmpty()
                                                ? "needs only the agent"
                                                : String.join(" and ", drawbacks(row))))
                                .collect(joining("; "))
                        + ". So the choice is " + name(choice) + ".");
            }
        });
        return lines;
    }

    /** What takes the place of advice. */
    public static Optional<String> withheld(Load load) {
        return load.whyBusy().map(why -> "No recommendation: " + why + ". Run it again when nothing else is running.");
    }

    public static String name(Row row) {
        return row.text(NAME);
    }

    public static String title(Row row) {
        return name(row).equals(Allocators.NETTY) ? "stock Netty" : name(row);
    }

    private String verdict() {
        Row baseline = baseline();
        if (lean.size() > 1) {
            DoubleSummaryStatistics gains = lean.stream()
                    .mapToDouble(row -> ranking.advantage(row, baseline))
                    .summaryStatistics();
            return "A tie: " + lean.stream().map(Advice::name).collect(joining(", "))
                    + " are level in speed and memory, at " + Unit.RATIO.show(gains.getMin()) + " to "
                    + Unit.RATIO.show(gains.getMax()) + " the speed of " + title(baseline) + ".";
        }
        if (change().isPresent()) {
            return "Recommendation: " + name(choice()) + ", " + Unit.RATIO.show(ranking.advantage(choice(), baseline))
                    + " as fast as " + title(baseline) + ".";
        }
        if (tooLarge.isPresent()) {
            return "Recommendation: keep " + title(baseline)
                    + ". What is faster costs more in memory than it gains in speed.";
        }
        return ranking.rows().stream().allMatch(row -> row == baseline || ranking.beats(baseline, row))
                ? "Recommendation: keep " + title(baseline)
                        + ". It is the fastest here, so there are no settings to change."
                : "No real difference: it is a tie, since no allocator is faster than " + title(baseline)
                        + " by 5% and more than the noise. More --forks would narrow the noise.";
    }

    private String doubt() {
        List<String> unsteady = explained()
                .filter(row -> Boolean.FALSE.equals(row.get(Figures.STEADY)))
                .map(Advice::title)
                .toList();
        return unsteady.isEmpty()
                ? ""
                : " But the speed of " + String.join(" and ", unsteady) + " was never steady, so that may not hold.";
    }

    private boolean gains(Row row, Row over) {
        return ranking.beats(row, over) && ranking.advantage(row, over) > LEAST_GAIN;
    }

    private List<Row> unbeaten(List<Row> rows, List<Row> by) {
        return rows.stream()
                .filter(row -> by.stream().noneMatch(other -> gains(other, row)))
                .toList();
    }

    private List<Row> leanest(List<Row> rows) {
        return leanest(leanest(rows, peak), Figures.RESTING);
    }

    private boolean costsMoreThanItGains(Row row) {
        return isLarger(row, baseline(), peak)
                && row.number(peak.key()) / baseline().number(peak.key()) > ranking.advantage(row, baseline());
    }

    private static List<Row> leanest(List<Row> rows, Column bytes) {
        return rows.stream()
                .filter(row -> rows.stream().noneMatch(other -> isLarger(row, other, bytes)))
                .toList();
    }

    /** False where either lacks the figure. */
    private static boolean isLarger(Row row, Row than, Column bytes) {
        return row.number(bytes.key()) > than.number(bytes.key()) * SAME_MEMORY_FACTOR + SAME_MEMORY_BYTES
                && Ranking.of(List.of(), bytes).beats(than, row);
    }

    private static List<String> drawbacks(Row row) {
        Contender contender = Contender.of(name(row));
        Map<String, Boolean> all = new LinkedHashMap<>();
        all.put("needs " + contender.jar().orElse(""), contender.jar().isPresent());
        all.put(
                contender.variables().containsKey(Contender.PRELOAD) ? "needs its library" : "needs tuning flags",
                !contender.variables().isEmpty() || !contender.jvmFlags().isEmpty());
        all.put("replaces more of Arrow's code", contender.hasFastPaths());
        all.put("counts against the JVM's direct memory", contender.has(PoolProvider.Trait.DIRECT_BUFFERS));
        all.put("takes no limit", !contender.obeys("limit"));
        all.values().removeIf(applies -> !applies);
        return List.copyOf(all.keySet());
    }

    private Optional<String> memory(Row row) {
        return Optional.ofNullable(row.get(peak.key()))
                .map(bytes -> peak.show(row) + " at the peak"
                        + (row.get(Figures.RESTING.key()) == null
                                ? ""
                                : " and " + Figures.RESTING.show(row) + " once idle"));
    }
}
