package dev.quiver.internal.os;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class ProcFilesTest {
    private static final String THP = "/sys/kernel/mm/transparent_hugepage/";

    @Test
    void aKernelWith64KiBPagesIsAskedAboutItsOwnHugePages(@TempDir Path root) {
        LaidOut system = new LaidOut(root)
                .with(THP + "hpage_pmd_size", 512 << 20)
                .with(THP + "enabled", "always [madvise] never")
                .with(THP + "hugepages-2048kB/enabled", "always inherit madvise [never]")
                .with(THP + "hugepages-524288kB/enabled", "always [inherit] madvise never");
        assertThat(ProcFiles.transparentHugePageBytes(system.files())).isEqualTo(512 << 20);
        assertThat(ProcFiles.transparentHugePageMode(system.files())).isEqualTo("madvise");

        system.with(THP + "hugepages-524288kB/enabled", "always inherit madvise [never]");
        assertThat(ProcFiles.transparentHugePageMode(system.files())).isEqualTo("never");
    }

    @Test
    void anOlderKernelHasOneSwitchOrNone(@TempDir Path root) {
        LaidOut system = new LaidOut(root);
        assertThat(ProcFiles.transparentHugePageMode(system.files())).isEqualTo("unsupported");
        assertThat(ProcFiles.transparentHugePageBytes(system.files())).isEqualTo(2 << 20);

        system.with(THP + "enabled", "[always] madvise never");
        assertThat(ProcFiles.transparentHugePageMode(system.files())).isEqualTo("always");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void theBasePageIsTheKernels() {
        assertThat(ProcFiles.basePageBytes())
                .isEqualTo(KernelFiles.field(KernelFiles.REAL.lines("/proc/self/smaps"), "KernelPageSize", 0));
    }
}
