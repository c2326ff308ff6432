package dev.quiver.bench.command;

import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Ranking;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Text;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.Allocators;
import dev.quiver.internal.Settings;
import java.util.ArrayList;
import java.util.List;

/** Says which allocator to use and how, or that it makes no real difference. */
public final class Advice {
    private static final String NAME = Contender.KNOB.key();

    private Advice() {}

    /** The lines that a comparison ends with. The ranking holds only allocators that a program can be given. */
    static List<String> lines(Ranking ranking) {
        List<Row> rows = ranking.rows();
        if (rows.size() < 2) {
            return List.of("No recommendation: fewer than two allocators were measured.");
        }
        Row baseline = baseline(ranking);
        String against = baseline.text(NAME).equals(Allocators.NETTY) ? "stock Netty" : baseline.text(NAME);
        Row choice = choice(ranking);
        if (choice.equals(baseline)) {
            boolean ahead = rows.stream().allMatch(row -> row.equals(baseline) || ranking.beats(baseline, row));
            return List.of(
                    ahead
                            ? "Recommendation: keep " + against
                                    + ". It is the fastest here, so there are no settings to change."
                            : "No real difference: no allocator is faster than " + against
                                    + " by more than the noise. More --forks would show a smaller one.");
        }
        List<String> lines = new ArrayList<>();
        lines.add("Recommendation: " + choice.text(NAME) + ", " + Unit.RATIO.show(ranking.advantage(choice, baseline))
                + " as fast as " + against + ".");
        List<String> level = ranking.level().stream()
                .filter(row -> !row.equals(choice) && ranking.beats(row, baseline))
                .map(row -> row.text(NAME))
                .toList();
        if (!level.isEmpty()) {
            lines.add("Within the noise of it, so speed names no single winner: " + String.join(", ", level) + "."
                    + (isArena(choice) ? " Arena is chosen as it preloads nothing and returns idle memory." : ""));
        }
        lines.add("Settings: " + settings(Contender.of(choice.text(NAME))));
        return lines;
    }

    /**
     * Of the rows that beat the baseline and that nothing beats, Arena or else the fastest. With no such row, it is the
     * baseline.
     */
    public static Row choice(Ranking ranking) {
        Row baseline = baseline(ranking);
        List<Row> better = ranking.level().stream()
                .filter(row -> ranking.beats(row, baseline))
                .toList();
        return better.stream()
                .filter(Advice::isArena)
                .findFirst()
                .or(() -> better.stream().findFirst())
                .orElse(baseline);
    }

    /** A command line to paste, short of the program. */
    public static String settings(Contender contender) {
        Settings settings = Settings.DEFAULTS.withSpec(contender.spec());
        List<String> words = new ArrayList<>();
        contender.preload().ifPresent(library -> words.add("LD_PRELOAD=" + library));
        words.addAll(List.of(
                "java",
                "-javaagent:quiver-agent.jar",
                "-D" + Settings.ALLOCATOR_PROPERTY + "=" + settings.allocator()));
        settings.asProperties().forEach((key, value) -> words.add("-D" + key + "=" + value));
        words.addAll(contender.jvmFlags());
        return Text.shell(words) + " ...";
    }

    /** Stock Netty, which a program has if it does nothing; without it, the slowest. */
    private static Row baseline(Ranking ranking) {
        List<Row> rows = ranking.rows();
        return rows.stream()
                .filter(row -> row.text(NAME).equals(Allocators.NETTY))
                .findFirst()
                .orElse(rows.get(rows.size() - 1));
    }

    private static boolean isArena(Row row) {
        return row.text(NAME).equals(Contender.ARENA);
    }
}
