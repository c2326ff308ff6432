package dev.quiver.ipc;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MappingCostTest {
    private static final int KIB = 1 << 10;
    private static final int MIB = 1 << 20;

    private long faults;
    private final MappingCost cost = new MappingCost(() -> faults);

    @Test
    void smallPiecesAreCopiedAfterASample() {
        assertThat(copies(32, 64 * KIB, 1)).isZero();
        assertThat(copies(1000, 64 * KIB, 1)).isEqualTo(1000);
    }

    @Test
    void largePiecesAndFewColumnsStayMapped() {
        assertThat(copies(1000, MIB, 2)).isZero();
    }

    @Test
    void largeBodiesStayMapped() {
        assertThat(copies(100, 5 * MIB, 80)).isZero();
    }

    @Test
    void eachStretchDecidesAfresh() {
        assertThat(copies(258, MIB, 16)).isEqualTo(256);
        assertThat(copies(258, MIB, 1)).isZero();
        assertThat(copies(258, MIB, 16)).isEqualTo(256);
    }

    private int copies(int bodies, int bytes, int faultsIfMapped) {
        int copies = 0;
        for (int i = 0; i < bodies; i++) {
            if (cost.prefersCopy(bytes)) {
                copies++;
            } else {
                faults += faultsIfMapped;
            }
        }
        return copies;
    }
}
