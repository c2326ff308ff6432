package dev.quiver.internal.os;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AvailableMemoryTest {
    private static final long MIB = 1 << 20;
    private static final long HEADROOM = 32 * MIB;
    private static final long V1_NO_LIMIT = 9223372036854771712L;
    private static final String POD = "/sys/fs/cgroup/pod/";
    private static final String APP = POD + "app/";
    private static final String V1 = "/sys/fs/cgroup/memory/";

    private LaidOut system;
    private long nanos;

    @BeforeEach
    void aMachineWith16GiBFree(@TempDir Path root) {
        system = new LaidOut(root);
        machine(16384, 0);
    }

    @Test
    void withNoProcThereIsNoKnownEnd(@TempDir Path empty) {
        AvailableMemory room = new AvailableMemory(new LaidOut(empty).files(), () -> 0);
        assertThat(room.bytesFor(MIB)).isEqualTo(Long.MAX_VALUE);
        assertThat(room.bytesFor(MIB)).isEqualTo(Long.MAX_VALUE);
        assertThat(room.totalBytes()).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void outsideAContainerItIsTheMachinesMemoryAndSwap() {
        machine(1000, 500);
        assertThat(room().bytesWithoutSwap()).isEqualTo(1000 * MIB);
        assertThat(withSwap()).isEqualTo(1500 * MIB);
        assertThat(room().containerLimitBytes()).isEqualTo(Long.MAX_VALUE);
        assertThat(room().totalBytes()).isEqualTo(32768 * MIB);
    }

    @Test
    void aFullMachineHasNoRoom() {
        machine(0, 0);
        assertThat(room().bytesFor(1)).isZero();
    }

    @Test
    void theCacheOfZfsIsRoomAboveItsFloor() {
        machine(1000, 0);
        system.with(
                "/proc/spl/kstat/zfs/arcstats",
                "c_min      4    " + 100 * MIB,
                "size       4    " + 600 * MIB,
                "data_size  4    1");

        assertThat(room().bytesWithoutSwap()).isEqualTo(1500 * MIB);
    }

    @Test
    void fileCacheIsRoomButASharedMemoryHeapIsNot() {
        version2(1024, 1000)
                .with(
                        APP + "memory.stat",
                        "anon " + 100 * MIB,
                        "file " + 890 * MIB,
                        "shmem " + 600 * MIB,
                        "inactive_file " + 200 * MIB,
                        "active_file " + 90 * MIB,
                        "slab_reclaimable " + 10 * MIB);
        assertThat(withSwap()).isEqualTo(324 * MIB);
        assertThat(room().totalBytes()).isEqualTo(1024 * MIB);
    }

    @Test
    void siblingsFillAnEnclosingGroup() {
        version2(1024, 100).with(POD + "memory.max", 2048 * MIB).with(POD + "memory.current", 1900 * MIB);
        assertThat(withSwap()).isEqualTo(148 * MIB);
        assertThat(room().containerLimitBytes()).isEqualTo(1024 * MIB);
    }

    @Test
    void theMachineMayHaveLessThanTheContainer() {
        version2(1024, 100);
        machine(300, 0);
        assertThat(withSwap()).isEqualTo(300 * MIB);
    }

    @Test
    void swapCountsOnlyAsFarAsEveryGroupMayUseIt() {
        version2(1024, 900);
        machine(16384, 4096);
        assertThat(withSwap()).isEqualTo((124 + 4096) * MIB);
        system.with(APP + "memory.swap.max", "max")
                .with(POD + "memory.swap.max", 500 * MIB)
                .with(POD + "memory.swap.current", 100 * MIB);
        assertThat(withSwap()).isEqualTo((124 + 400) * MIB);
        system.with(APP + "memory.swap.max", 0);
        assertThat(withSwap()).isEqualTo(124 * MIB);
    }

    @Test
    void aGroupThatNeverSwapsHasNoSwap() {
        version2(1024, 900).with("/proc/sys/vm/swappiness", 0);
        machine(16384, 4096);
        assertThat(withSwap()).isEqualTo(124 * MIB);
    }

    @Test
    void aContainerWithItsOwnNamespaceIsTheTopGroup() {
        system.with("/proc/self/cgroup", "0::/")
                .with("/sys/fs/cgroup/memory.max", 1024 * MIB)
                .with("/sys/fs/cgroup/memory.current", 24 * MIB);
        assertThat(withSwap()).isEqualTo(1000 * MIB);
    }

    @Test
    void version1CountsTheSame() {
        version1(1024, 1000)
                .with(V1 + "memory.kmem.usage_in_bytes", 10 * MIB)
                .with(
                        V1 + "memory.stat",
                        "active_file 0",
                        "total_cache " + 890 * MIB,
                        "total_shmem " + 600 * MIB,
                        "total_inactive_file " + 200 * MIB,
                        "total_active_file " + 90 * MIB);
        assertThat(withSwap()).isEqualTo(324 * MIB);
    }

    @Test
    void version1LimitsMemoryAndSwapTogether() {
        version1(1024, 900).with(V1 + "memory.memsw.limit_in_bytes", V1_NO_LIMIT);
        machine(16384, 4096);
        assertThat(withSwap()).isEqualTo((124 + 4096) * MIB);
        system.with(V1 + "memory.memsw.limit_in_bytes", 2048 * MIB)
                .with(V1 + "memory.memsw.usage_in_bytes", 1500 * MIB);
        assertThat(withSwap()).isEqualTo(548 * MIB);
        system.with(V1 + "memory.swappiness", 0);
        assertThat(withSwap()).isEqualTo(124 * MIB);
    }

    @Test
    void version1TellsOfALimitAboveWhatIsMounted() {
        version1(1024, 24).with(V1 + "memory.limit_in_bytes", V1_NO_LIMIT);
        assertThat(room().containerLimitBytes()).isEqualTo(Long.MAX_VALUE);
        system.with(V1 + "memory.stat", "hierarchical_memory_limit " + 2048 * MIB);
        assertThat(withSwap()).isEqualTo(2024 * MIB);
    }

    @Test
    void aVersion1ParentBindsOnlyWithHierarchy() {
        system.with("/proc/self/cgroup", "4:memory:/a/b")
                .with(V1 + "a/b/memory.limit_in_bytes", 2048 * MIB)
                .with(V1 + "a/memory.limit_in_bytes", 1024 * MIB);
        assertThat(withSwap()).isEqualTo(1024 * MIB);
        system.with(V1 + "a/memory.use_hierarchy", 0);
        assertThat(withSwap()).isEqualTo(2048 * MIB);
    }

    @Test
    void aGroupIsFoundWhereverItIsMounted() {
        system.with("/proc/self/cgroup", "0::/machine\\x2da.scope/app")
                .with("/proc/self/mountinfo", "9 8 0:3 /machine\\134x2da.scope /my\\040groups rw - cgroup2 none rw")
                .with("/my groups/app/memory.max", 1024 * MIB);
        assertThat(withSwap()).isEqualTo(1024 * MIB);
    }

    @Test
    void aReadingServesSmallGrowthsUntilItIsOld() {
        version2(2048, 0);
        AvailableMemory room = room();
        assertThat(room.bytesFor(2 * MIB)).isEqualTo(2048 * MIB - HEADROOM);
        version2(2048, 1024);
        assertThat(room.bytesFor(2 * MIB)).isEqualTo(2046 * MIB - HEADROOM);
        nanos += 100_000_000;
        assertThat(room.bytesFor(2 * MIB)).isEqualTo(1024 * MIB - HEADROOM);
    }

    @Test
    void growthByPagesStopsShortOfTheLimitWhileASiblingGrowsThriceAsFast() {
        version2(1024, 0);
        AvailableMemory room = room();
        long usedMib = 0;
        while (room.bytesFor(2 * MIB) >= 2 * MIB && usedMib <= 1024) {
            usedMib += 8;
            system.with(APP + "memory.current", usedMib * MIB);
        }
        assertThat(usedMib).isEqualTo(992);
    }

    @Test
    void aRefusalIsNeverOld() {
        version2(1024, 1024);
        AvailableMemory room = room();
        assertThat(room.bytesFor(MIB)).isZero();
        version2(2048, 1024);
        assertThat(room.bytesFor(MIB)).isEqualTo(1024 * MIB - HEADROOM);
    }

    private AvailableMemory room() {
        return new AvailableMemory(system.files(), () -> nanos);
    }

    private long withSwap() {
        return room().bytesFor(1) + HEADROOM;
    }

    private void machine(long availableMib, long swapMib) {
        system.with(
                "/proc/meminfo",
                "MemTotal:       33554432 kB",
                "MemAvailable:   " + availableMib * 1024 + " kB",
                "SwapFree:       " + swapMib * 1024 + " kB");
    }

    private LaidOut version2(long limitMib, long usedMib) {
        return system.with("/proc/self/cgroup", "0::/pod/app")
                .with("/proc/self/mountinfo", "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw")
                .with(POD + "memory.max", "max")
                .with(APP + "memory.max", limitMib * MIB)
                .with(APP + "memory.current", usedMib * MIB);
    }

    /** As Docker mounts it: the container's own group is all that shows. */
    private LaidOut version1(long limitMib, long usedMib) {
        return system.with("/proc/self/cgroup", "5:cpu,cpuacct:/docker/f00", "4:memory:/docker/f00", "0::/")
                .with(
                        "/proc/self/mountinfo",
                        "33 32 0:30 /docker/f00 /sys/fs/cgroup/cpu ro - cgroup cgroup rw,cpu,cpuacct",
                        "36 32 0:33 /docker/f00 /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory")
                .with(V1 + "memory.limit_in_bytes", limitMib * MIB)
                .with(V1 + "memory.usage_in_bytes", usedMib * MIB);
    }
}
