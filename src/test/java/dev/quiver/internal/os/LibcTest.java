package dev.quiver.internal.os;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LibcTest {
    @ParameterizedTest
    @CsvSource({"amd64, 0x4000", "aarch64, 0x4000", "s390x, 0x4000", "riscv64, 0x4000", "ppc64le, 0x40", "ppc64, 0x40"})
    void noReserveIsTheProcessorsOwn(String architecture, int flag) {
        assertThat(Libc.noReserveFlag(architecture)).isEqualTo(flag);
    }

    @Test
    void aFailureToLoadIsNamedByItsRootCause() {
        assertThat(Libc.rootCause(new ExceptionInInitializerError(new Error("\n\nAnother JNA is installed\nExpected"))))
                .isEqualTo("java.lang.Error: Another JNA is installed");
        assertThat(Libc.rootCause(new ExceptionInInitializerError(new IllegalCallerException("no"))))
                .contains("--enable-native-access=ALL-UNNAMED");
    }
}
