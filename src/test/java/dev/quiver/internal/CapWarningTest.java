package dev.quiver.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CapWarningTest {
    private static final long CAP = Runtime.getRuntime().maxMemory();

    private final List<String> said = new ArrayList<>();

    @Test
    void comesOnceAsThePoolPassesTheCap() {
        CapWarning warning = new CapWarning("Arena", Settings.DEFAULTS, said::add);
        warning.grewTo(CAP);
        assertThat(said).isEmpty();
        warning.grewTo(CAP + 1);
        warning.grewTo(2 * CAP);
        assertThat(said).singleElement().asString().contains("Arena", Units.formatBytes(CAP), "quiver.limit");
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "1000t"})
    void aUserWhoChoseTheLimitIsLeftAlone(String limit) {
        new CapWarning("Arena", Settings.DEFAULTS.with("limit", limit), said::add).grewTo(2 * CAP);
        assertThat(said).isEmpty();
    }

    @Test
    void aFullHeapPutsItOffUntilTheNextGrowth() {
        AtomicBoolean full = new AtomicBoolean(true);
        CapWarning warning = new CapWarning("Arena", Settings.DEFAULTS, message -> {
            if (full.getAndSet(false)) {
                throw new OutOfMemoryError();
            }
            said.add(message);
        });
        warning.grewTo(CAP + 1);
        warning.grewTo(CAP + 2);
        assertThat(said).hasSize(1);
    }
}
