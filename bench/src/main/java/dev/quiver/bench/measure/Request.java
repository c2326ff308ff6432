package dev.quiver.bench.measure;

import dev.quiver.bench.report.BadInputException;
import dev.quiver.internal.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the user typed for each knob, read when a command or a study asks.
 *
 * @param quick whether {@code --quick} was given
 */
public record Request(Map<Knob<?>, List<String>> typed, boolean quick) {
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
        return contenders.stream().map(Contender::name).toList();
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
