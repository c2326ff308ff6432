package dev.quiver.bench.compare;

import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.job.batch.Pyarrow;
import dev.quiver.bench.measure.Contender;
import dev.quiver.internal.settings.Allocators;
import dev.quiver.spi.PoolProvider;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The rows that are run where the user names none. A tuned rival stands wherever its default does. */
final class Rows {

    /** Where there are several jobs, the first two give way to their tuned twins. */
    private static final Set<String> UNTUNED = Set.of("jemalloc", "mimalloc", Figures.CEILING);

    private Rows() {}

    static List<String> all(Setting setting) {
        return Stream.concat(Contender.withFast(Contender.names()).stream(), extras(setting))
                .toList();
    }

    /** For a sweep, which runs them many times. */
    static List<String> usual(Setting setting) {
        return all(setting).stream()
                .filter(row -> !Contender.of(row).has(PoolProvider.Trait.REFERENCE))
                .toList();
    }

    /** For several jobs at once. */
    static List<String> main(Setting setting) {
        return usual(setting).stream().filter(row -> !UNTUNED.contains(row)).toList();
    }

    /** For slow jobs and quick runs: stock Netty, its tuned twin, Arena with fast paths and without, and those of the others that can run. */
    static List<String> few(Setting setting, String... others) {
        Set<String> kept = new HashSet<>(List.of(others));
        kept.addAll(List.of(Allocators.NETTY, Contender.NETTY_TUNED, Contender.ARENA, Contender.FAST));
        return all(setting).stream().filter(kept::contains).toList();
    }

    private static Stream<String> extras(Setting setting) {
        return setting.job().extraRows.stream()
                .filter(row -> !row.equals(Pyarrow.ROW)
                        || Pyarrow.whyNot(setting.workload()).isEmpty());
    }
}
