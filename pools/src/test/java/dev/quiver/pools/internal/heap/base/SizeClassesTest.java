package dev.quiver.pools.internal.heap.base;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SizeClassesTest {
    @Test
    void everySizeGetsTheSmallestAlignedClassThatHoldsIt() {
        for (int bytes = 0; bytes <= SizeClasses.LARGEST_BYTES; bytes++) {
            int sizeClass = SizeClasses.of(bytes);
            int below = sizeClass == 0 ? -1 : SizeClasses.bytes(sizeClass - 1);
            assertThat(bytes).isBetween(below + 1, SizeClasses.bytes(sizeClass));
            assertThat(SizeClasses.bytes(sizeClass) % 64).isZero();
        }
    }
}
