package dev.quiver.pools.internal.heap;

import static dev.quiver.pools.internal.heap.Rig.KIB;
import static dev.quiver.pools.internal.heap.Rig.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.internal.os.Libc;
import dev.quiver.internal.os.MallocMemory;
import dev.quiver.internal.os.RawMemory;
import dev.quiver.internal.pool.Cap;
import dev.quiver.internal.settings.Settings;
import dev.quiver.pools.internal.Machine;
import dev.quiver.pools.internal.arena.ArenaProvider;
import dev.quiver.pools.internal.mmap.MmapPool;
import dev.quiver.spi.Block;
import dev.quiver.spi.Pool;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FallbackTest {
    private final Rig rig = new Rig();

    @Test
    void aFullSystemIsAdvisedThenPopulatedAndNothingIsSaid() {
        rig.open("Arena").allocate(MIB);
        assertThat(rig.system.calls).containsExactly("reserve", "adviseHuge", "commit", "populate");
        assertThat(rig.notices).isEmpty();
    }

    @Test
    void smallPagesAreAskedForByName() {
        rig.open("Arena:pages=small").allocate(MIB);
        assertThat(rig.system.calls).containsExactly("reserve", "adviseSmall", "commit", "populate");
        assertThat(rig.notices).isEmpty();
    }

    @Test
    void hugePagesOff() {
        rig.system.whyNoHugePages = "transparent huge pages are off (never)";
        assertWorksAndSays("Arena", "transparent huge pages are off (never), so Arena uses small pages.");
    }

    @Test
    void hugePagesRefused() {
        rig.system.fails = "adviseHuge"::equals;
        assertWorksAndSays("Arena", "the kernel refused huge pages (adviseHuge: injected), so Arena uses small pages.");
    }

    @Test
    void hugetlbPagesAreUsedWhereReserved() {
        rig.system.hugetlbBytes = 64 * MIB;
        rig.open("Arena:pages=hugetlb:pretouch=true").allocate(3 * MIB);
        assertThat(rig.system.calls).containsExactly("mapHugetlb", "populate", "populate");
        assertThat(rig.heldBytes()).isEqualTo(4 * MIB);
    }

    @Test
    void noHugetlbPages() {
        assertWorksAndSays(
                "Arena:pages=hugetlb",
                "too few hugetlb pages are reserved (vm.nr_hugepages), so Arena uses transparent huge pages.");
    }

    @Test
    void aKernelWithoutPopulate() {
        rig.system.fails = "populate"::equals;
        rig.system.errno = Libc.EINVAL;
        assertWorksAndSays(
                "Arena", "this kernel cannot populate pages in one call (Linux 5.14 can), so each page is touched.");
        assertThat(rig.system.calls).containsOnlyOnce("populate");
    }

    @Test
    void macOsOrWindows() {
        rig.system.whyNoPageControl = "this is Mac OS X, not Linux";
        assertWorksAndSays("Arena", "this is Mac OS X, not Linux, so Arena pools memory from malloc, in small pages.");
    }

    @Test
    void scarceAddressesGiveSmallerMappings() {
        rig.system.largestMappingBytes = 120 * MIB;
        rig.open("Arena").allocate(100 * MIB);
        assertThat(rig.system.mappedBytes()).isEqualTo(102 * MIB);
    }

    @Test
    void hugePagesOfHalfAGibibyteAreLeftAlone() {
        rig.system.basePageBytes = 64 * KIB;
        rig.system.transparentPageBytes = 512 * MIB;
        assertWorksAndSays(
                "Arena:limit=128m",
                "a huge page here is 512 MiB, too much for a first buffer to take, so Arena uses small pages.");
        assertThat(rig.system.peakResidentBytes).isEqualTo(100 * MIB);
    }

    @ParameterizedTest
    @CsvSource({"Arena, 16, 32, 32", "Arena:limit=100m, 16, 32, 2", "Arena, 4, 1, 1", "Direct, 64, 512, 2"})
    void thePoolGrowsByTheKernelsHugePage(String spec, long baseKib, long hugeMib, long heldMib) {
        rig.system.basePageBytes = baseKib * KIB;
        rig.system.transparentPageBytes = hugeMib * MIB;
        rig.open(spec).allocate(KIB);
        assertThat(rig.heldBytes()).isEqualTo(heldMib * MIB);
        assertThat(rig.system.residentBytes()).isLessThanOrEqualTo(heldMib * MIB);
        rig.allocate(70 * MIB - 5000);
        rig.releaseAll();
        rig.pool.close();
        assertThat(rig.heldBytes()).isZero();
    }

    @Test
    void realMallocMemoryIsAlignedWritableAndFreed() {
        Machine machine = new Machine(new MallocMemory("this is Windows"), rig.notices::add);
        for (Pool pool : List.<Pool>of(
                ArenaProvider.create(Settings.DEFAULTS, machine, rig),
                new MmapPool("Mmap", new Cap(Long.MAX_VALUE, null), machine))) {
            for (long bytes : new long[] {8, 4096, 5 * MIB}) {
                Block block = pool.allocate(bytes);
                assertThat(block.address() % 64).isZero();
                RawMemory.fill(block.address(), bytes, (byte) 1);
                assertThat(RawMemory.getLong(block.address() + bytes - 8)).isEqualTo(0x0101010101010101L);
                block.release();
            }
            pool.close();
            assertThat(pool.statistics().heldBytes()).isZero();
        }
    }

    private void assertWorksAndSays(String spec, String notice) {
        rig.open(spec);
        for (int round = 0; round < 2; round++) {
            rig.release(rig.allocate(100 * MIB));
            int calls = rig.system.calls.size();
            Block reused = rig.allocate(100 * MIB);
            assertThat(rig.system.isResident(reused.address(), 100 * MIB)).isTrue();
            assertThat(rig.system.calls).hasSize(calls);
            rig.release(reused);
            rig.pool.trim();
            assertThat(rig.system.committedBytes()).isZero();
        }
        assertThat(rig.notices).containsExactly(notice);
    }
}
