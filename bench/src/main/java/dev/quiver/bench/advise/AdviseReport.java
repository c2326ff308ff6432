package dev.quiver.bench.advise;

import dev.quiver.bench.advice.SwitchLine;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The shares of a profile, the most that the program could gain, and what to change. */
final class AdviseReport {
    /** Programs reach about half of their bound, and two runs of one differ by a tenth. */
    private static final double WORTH_A_CHANGE = 1.25;

    /** A fast path is named from this share on. */
    private static final double WORTH_A_FLAG = 0.03;

    /** About a second of one core. A share is then known to within about six points. */
    private static final long ENOUGH_SAMPLES = 300;

    private static final Set<Cause> KNOWN = EnumSet.complementOf(EnumSet.of(Cause.REST));
    private static final Set<Cause> QUIVERS = EnumSet.complementOf(EnumSet.of(Cause.REST, Cause.BOUNDS_CHECKS));

    private AdviseReport() {}

    /** @param command empty where it is not known, or holds a secret */
    static Report of(Report.Builder report, Profile profile, List<String> command) {
        double mostGain = profile.mostGain(KNOWN);
        report.input("samples", profile.samples())
                .input("kernelStacks", profile.hasKernelStacks())
                .input("mostGain", Math.round(100 * mostGain) / 100.0)
                .columns(Column.key("cause", "Cause"), Column.of("share", "Share of processor time", Unit.SHARE))
                .chart(Chart.bars("Where the processor time goes", "cause", "share"));
        Stream.of(Cause.values())
                .sorted(Comparator.comparing((Cause cause) -> cause == Cause.REST)
                        .thenComparing(cause -> -profile.share(cause)))
                .forEach(cause -> report.row(new Row().put("cause", cause.label).put("share", profile.share(cause))));
        if (!profile.hasKernelStacks() && profile.usesArrow()) {
            report.note(
                    "The kernel shows this user no stacks, so the share of page faults is an estimate from their number, and includes those outside Arrow. With kernel.perf_event_paranoid at 1, or as root, it is measured.");
        }
        if (profile.samples() < ENOUGH_SAMPLES) {
            report.note(
                    "The program used under a second of processor time, so the shares are rough. Look at it under load, or for longer.");
        }
        advice(profile, mostGain, command).forEach(report::conclude);
        return report.build(Map.of());
    }

    private static List<String> advice(Profile profile, double mostGain, List<String> command) {
        if (!profile.usesArrow()) {
            return List.of("No time was seen in Arrow, so Quiver has nothing to gain. Change nothing.");
        }
        if (mostGain < WORTH_A_CHANGE) {
            return List.of("The gain is small: at most " + Unit.RATIO.show(mostGain)
                    + ". No allocator or fast path is worth it here. Change nothing.");
        }
        List<String> lines = new ArrayList<>(List.of("It could run at most " + Unit.RATIO.show(mostGain)
                + " as fast, if all but the rest cost nothing and it waits for nothing else."));
        boolean checks = mostGain / profile.mostGain(QUIVERS) >= WORTH_A_CHANGE;
        boolean switches = profile.mostGain(QUIVERS) >= WORTH_A_CHANGE;
        if (checks) {
            lines.add(
                    "Bounds checks take " + Unit.SHARE.show(profile.share(Cause.BOUNDS_CHECKS))
                            + ". Quiver's column views read without them. -Darrow.enable_unsafe_memory_access=true drops them all, and a wrong index then corrupts memory.");
        }
        if (!switches) {
            lines.add("An allocator or fast path would gain little: at most "
                    + Unit.RATIO.show(profile.mostGain(QUIVERS)) + ". Change neither.");
            return lines;
        }
        String paths = KNOWN.stream()
                .filter(cause -> !cause.fastPath.isEmpty() && profile.share(cause) >= WORTH_A_FLAG)
                .map(cause -> cause.fastPath)
                .collect(Collectors.joining(","));
        lines.add("./quiver compare -- COMMAND measures what it does gain.");
        lines.addAll(SwitchLine.lines(
                Contender.of(Contender.ARENA + (paths.isEmpty() ? "" : ":fast=" + paths)), List.of(), command));
        return lines;
    }
}
