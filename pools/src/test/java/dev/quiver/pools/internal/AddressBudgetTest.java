package dev.quiver.pools.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.internal.os.SystemMemory;
import java.lang.reflect.Proxy;
import org.junit.jupiter.api.Test;

class AddressBudgetTest {
    private long mappings = 60_000;
    private long nanos;

    private final AddressBudget budget = new AddressBudget(
            (SystemMemory) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {SystemMemory.class},
                    (proxy, method, none) -> mappings),
            () -> nanos);

    @Test
    void mappingsThatTheKernelHasJoinedCanBeSpentAgain() {
        assertThat(budget.tryAddMappings(2)).isFalse();
        mappings = 100;
        assertThat(budget.tryAddMappings(2)).isFalse();

        nanos += 1_000_000_000L;
        assertThat(budget.tryAddMappings(2)).isTrue();
    }

    @Test
    void mappingsThatStayEndAtAQuarterOfTheKernelsUsualBound() {
        for (mappings = 100; budget.tryAddMappings(2); ) {
            mappings += 2;
        }

        assertThat(mappings).isBetween(8_000L, 16_384L);
    }

    @Test
    void aSmallAddressSpaceHasASmallBound() {
        budget.mappedAt((1L << 39) - (1L << 30));

        assertThat(budget.tryAddAddresses(1L << 34, false)).isTrue();
        assertThat(budget.tryAddAddresses(1, false)).isFalse();
        budget.removeAddresses(1);
        assertThat(budget.tryAddAddresses(1, false)).isTrue();
    }
}
