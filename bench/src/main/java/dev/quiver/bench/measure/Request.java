package dev.quiver.bench.measure;

import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.settings.Keys;
import dev.quiver.internal.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What the user typed for each knob, read when a command or a study asks.
 *
 * @param quick whether {@code --quick} was given
 */
public record Request(Map<Knob<?>, List<String>> typed, boolean quick) {
    public static final Knob<String> VARY = Knob.of("--vary", "KEY=A,B,C", Unit.TEXT, text -> text)
            .whole()
            .help("A row for each value of a setting, for each allocator that obeys it: idle=1s,5s.");

    public boolean has(Knob<?> knob) {
        return typed.containsKey(knob);
    }

    public <T> T choose(T full, T brief) {
        return quick ? brief : full;
    }

    public <T> Optional<T> one(Knob<T> knob) {
        List<String> texts = typed.getOrDefault(knob, List.of());
        if (texts.size() > 1) {
            throw new BadInputException(knob.flag() + " is given twice, and takes one value here.");
        }
        return texts.stream().findFirst().map(knob::parse);
    }

    /** The values, which come with commas or by repeating the flag, or else the usual ones. */
    public <T> List<T> list(Knob<T> knob, List<T> usual) {
        List<String> texts = typed.get(knob);
        List<T> values = texts == null
                ? usual
                : texts.stream().flatMap(knob::parseList).distinct().toList();
        if (texts != null && values.isEmpty()) {
            throw new BadInputException("The list for " + knob.flag() + " is empty. Give at least one value.");
        }
        return values;
    }

    /**
     * The allocators that the user named, each as its author spells it, or else the usual ones.
     *
     * @param extras further names, which the caller itself understands
     */
    public List<String> allocators(List<String> usual, List<String> extras) {
        List<Contender> contenders = list(Contender.KNOB, usual).stream()
                .map(name -> Contender.checked(name, extras))
                .distinct()
                .toList();
        contenders.stream()
                .filter(each -> !extras.contains(each.base()))
                .forEach(each -> Settings.DEFAULTS.withSpec(each.spec()).reportUnused(each.manager()));
        return varied(contenders.stream().map(Contender::name).toList());
    }

    /** The rows, with one for each value of {@code --vary} in place of each that obeys that setting and does not give it. */
    public List<String> varied(List<String> names) {
        List<Contender> rows = names.stream().map(Contender::of).toList();
        for (String text : list(VARY, List.of())) {
            String[] keyAndValues = text.split("=", 2);
            if (keyAndValues.length < 2 || keyAndValues[1].replace(",", "").isBlank()) {
                throw Knob.bad(VARY.flag(), text, "a setting and its values, such as pages=huge,small");
            }
            String key = Keys.ofProperty(keyAndValues[0]);
            List<String> values = Stream.of(keyAndValues[1].split(","))
                    .map(String::strip)
                    .filter(value -> !value.isEmpty())
                    .distinct()
                    .toList();
            values.forEach(value -> Settings.DEFAULTS.with(key, value));
            Predicate<Contender> varies = row -> row.obeys(key) && !row.sets(key);
            if (!rows.isEmpty() && rows.stream().noneMatch(varies)) {
                throw new BadInputException("--vary " + key + " would change none of " + String.join(", ", names)
                        + ". Name an allocator that obeys it, without that setting.");
            }
            rows = rows.stream()
                    .flatMap(row -> varies.test(row)
                            ? values.stream().map(value -> row.with(key, value).check())
                            : Stream.of(row))
                    .limit(Grid.MOST_POINTS + 1)
                    .toList();
        }
        return Grid.UNIT.by(Contender.KNOB, rows.stream().map(Contender::name).toList()).points().stream()
                .map(point -> point.get(Contender.KNOB))
                .toList();
    }

    public List<Contender> contenders(List<String> usual) {
        return allocators(usual, List.of()).stream().map(Contender::of).toList();
    }

    /** One of two defaults, with whatever the user set in place of its parts. */
    public Effort effort(Effort full, Effort brief) {
        Effort usual = choose(full, brief);
        Duration time = one(Effort.TIME).orElse(usual.iterationTime());
        if (has(Effort.TIME) && time.toMillis() < 1) {
            throw new BadInputException("--time must be at least 1ms.");
        }
        return new Effort(
                one(Effort.FORKS).orElse(usual.forks()),
                one(Effort.WARMUP).orElse(usual.warmup()),
                one(Effort.WARMUP).orElse(usual.longestWarmup()),
                one(Effort.ITERATIONS).orElse(usual.iterations()),
                time);
    }
}
