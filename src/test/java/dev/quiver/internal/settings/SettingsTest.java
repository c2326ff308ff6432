package dev.quiver.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.quiver.SettingsException;
import dev.quiver.internal.os.JvmFlags;
import dev.quiver.spi.PoolSettings.Pages;
import dev.quiver.spi.PoolSettings.Pretouch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
    @Test
    void defaultsAreTheDocumentedOnes() {
        Settings settings = of(Map.of(), Map.of());
        assertThat(settings.allocator()).isNull();
        assertThat(settings.limitBytes()).isEqualTo(Long.MAX_VALUE);
        assertThat(settings.reserveBytes()).isZero();
        assertThat(settings.idle()).isEqualTo(Duration.ofSeconds(5));
        assertThat(settings.pages()).isEqualTo(Pages.HUGE);
        assertThat(settings.pretouch()).isTrue();
        assertThat(settings.pretouchMode()).isEqualTo(Pretouch.AUTO);
        assertThat(settings.fill()).isEqualTo(Fill.NONE);
        assertThat(settings.exactRounding()).isFalse();
    }

    @Test
    void aSpecOverridesAPropertyAndAPropertyAVariable() {
        Settings settings = of(
                        Map.of("quiver.limit", "2g", "quiver.idle", "2s"),
                        Map.of("QUIVER_LIMIT", "1g", "QUIVER_IDLE", "1s", "QUIVER_PAGES", "small"))
                .withSpec("Arena:limit=3g");
        assertThat(settings.limitBytes()).isEqualTo(3L << 30);
        assertThat(settings.idle()).isEqualTo(Duration.ofSeconds(2));
        assertThat(settings.pages()).isEqualTo(Pages.SMALL);
    }

    @Test
    void valuesFromEnvironmentFilesReadLikeCleanOnes() {
        Settings settings = of(
                Map.of("quiver.Pretouch", "FALSE "),
                Map.of(
                        "QUIVER_LIMIT",
                        "\"1 GB\"\r",
                        "QUIVER_RESERVE",
                        "",
                        "ARROW_ALLOCATION_MANAGER_TYPE",
                        "'unsafe'"));
        assertThat(settings.with("limit", "none").check().allocator()).isEqualTo("Unsafe");
        assertThat(settings.limitBytes()).isEqualTo(1L << 30);
        assertThat(settings.reserveBytes()).isZero();
        assertThat(settings.pretouch()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"Auto, AUTO, true", "true, ALWAYS, true", "1, ALWAYS, true", "off, NEVER, false"})
    void pretouchHasThreeModes(String typed, Pretouch mode, boolean asFlag) {
        assertThat(Settings.DEFAULTS.with("pretouch", typed))
                .returns(mode, Settings::pretouchMode)
                .returns(asFlag, Settings::pretouch);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"50% | 2", "50 % | 2", "50\u00a0% | 2", "\"25.0%\" | 4", "12,5% | 8", "100% | 1"})
    void aShareOfMemoryIsWholeHugePages(String typed, int divisor) {
        long limit =
                Settings.DEFAULTS.withSpec("Arena:limit=" + typed + ":idle=1s").limitBytes();
        assertThat(limit).isEqualTo((JvmFlags.memoryBytes() / divisor) & -(2L << 20));
    }

    @Test
    void theLimitJvmIsTheHeapsSizeWhereNoFlagSaysOtherwise() {
        assertThat(Settings.DEFAULTS.with("limit", "JVM").limitBytes())
                .isEqualTo(Runtime.getRuntime().maxMemory());
    }

    @Test
    void aFolderInASpecMayHoldAColon() {
        Settings settings = Settings.DEFAULTS.withSpec("Arena:trace.dir=C:/traces:limit=1m");
        assertThat(settings.trace().directory()).isEqualTo(Path.of("C:/traces"));
        assertThat(settings.limitBytes()).isEqualTo(1 << 20);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "quiver.limt | 1g | Unknown setting 'quiver.limt'. Did you mean quiver.limit?",
                "quiver.colour | red | The known ones are limit, reserve",
                "quiver.limit | lots | quiver.limit is 'lots', which is not a size",
                "quiver.limit | 0 | must be above zero, or none",
                "quiver.limit | 0% | quiver.limit is '0%', but must be above 0% and at most 100%.",
                "quiver.limit | 101% | at most 100%",
                "quiver.limit | half% | at most 100%",
                "quiver.limit | 0.00000001% | must be above zero",
                "quiver.limit | jmv | 50%, jvm or none",
                "quiver.idle | 5 | quiver.idle is '5', which is not a time",
                "quiver.pages | big | quiver.pages is 'big', but must be one of huge, hugetlb, small.",
                "quiver.pretouch | maybe | must be true or false",
                "quiver.trace | leaks,stack | quiver.trace is 'leaks,stack'",
                "arrow.allocation.manager.type | Arena:small | in 'Arena:small' has no value",
                "arrow.allocation.manager.type | Arena | Add quiver-pools to the class path",
                "arrow.allocation.manager.type | jemalloc | choose Unsafe and preload that library"
            })
    void aBadPropertyIsNamed(String key, String value, String message) {
        assertThatThrownBy(() -> of(Map.of(key, value), Map.of()).check())
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aMisspeltVariableIsAnErrorButAnotherProgramsIsNot() {
        assertThatThrownBy(() -> of(Map.of(), Map.of("QUIVER_LIMTI", "1g")))
                .hasMessageStartingWith("Unknown setting 'QUIVER_LIMTI'. Did you mean QUIVER_LIMIT?");
        assertThat(of(Map.of(), Map.of("QUIVER_HOME", "/opt", "QUIVER_FILE", "a", "QUIVER_SERVICE_PORT", "80"))
                        .asProperties())
                .isEmpty();
    }

    @Test
    void theReserveMustFitTheLimit() {
        assertThatThrownBy(() ->
                        Settings.DEFAULTS.withSpec("Unsafe:limit=1m:reserve=2m").check())
                .hasMessageContaining("quiver.reserve (2 MiB) is above quiver.limit (1 MiB)");
    }

    private static Settings of(Map<String, String> given, Map<String, String> variables) {
        Properties properties = new Properties();
        properties.putAll(given);
        return Settings.of(properties, variables);
    }
}
