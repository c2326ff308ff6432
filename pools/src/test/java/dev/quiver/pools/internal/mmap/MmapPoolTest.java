package dev.quiver.pools.internal.mmap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.quiver.internal.os.Libc;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.SystemMemory;
import dev.quiver.internal.pool.Cap;
import dev.quiver.internal.settings.Settings;
import dev.quiver.pools.internal.Machine;
import dev.quiver.spi.Block;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolExhaustedException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MmapPoolTest {
    private static final long MIB = 1 << 20;

    private final Set<Object> mapped = new HashSet<>();

    private long roomBytes = Long.MAX_VALUE;
    private String failing = "";

    /** Three mappings fit. */
    private final Pool pool = new MmapPool("Mmap", new Cap(8 * MIB, null), machine(), new Mappings(4));

    @Test
    void everyOtherBufferCanBeFreedWithoutUsingUpTheKernelsMappings() throws Exception {
        long most = ProcFiles.mostMappings();
        assumeTrue(Libc.whyUnavailable() == null && most < 100_000);
        List<Block> blocks = new ArrayList<>();
        try (Pool real = new MmapProvider().create(Settings.DEFAULTS.with("limit", "none"))) {
            assertThatThrownBy(() -> {
                        while (blocks.size() < 200_000) {
                            blocks.add(real.allocate(8));
                        }
                    })
                    .isInstanceOf(PoolExhaustedException.class)
                    .hasMessageContaining("vm.max_map_count");
            for (int first = 0; first < 2; first++) {
                for (int i = first; i < blocks.size(); i += 2) {
                    blocks.get(i).release();
                }
                assertThat((long) Files.readAllLines(Path.of("/proc/self/maps")).size())
                        .isLessThan(most * 3 / 4);
                real.allocate(8).release();
            }
            assertThat(real.statistics().heldBytes()).isZero();
        }
    }

    @Test
    void aBufferThatTheContainerCouldNotBackIsRefused() {
        roomBytes = 3 * MIB;
        assertThatThrownBy(() -> pool.allocate(4 * MIB))
                .isInstanceOf(PoolExhaustedException.class)
                .hasMessageContaining("3 MiB");
        pool.allocate(MIB);
        pool.allocate(2 * MIB);
        assertThat(pool.statistics().heldBytes()).isEqualTo(3 * MIB);
    }

    @ParameterizedTest
    @ValueSource(strings = {"availableBytes", "map"})
    void anErrorOfTheJvmAtAnyStepLeavesNothingTaken(String step) {
        failing = step;
        assertThatThrownBy(() -> pool.allocate(8 * MIB)).isInstanceOf(StackOverflowError.class);
        assertThat(mapped).isEmpty();

        failing = "";
        List.of(2 * MIB, 2 * MIB, 4 * MIB).forEach(pool::allocate);
        assertThat(pool.statistics().heldBytes()).isEqualTo(8 * MIB);
    }

    @Test
    void aReleaseThatTheJvmInterruptsIsFinishedByTheNextCaller() {
        Block block = pool.allocate(8 * MIB);
        failing = "unmap";
        assertThatThrownBy(block::release).isInstanceOf(StackOverflowError.class);
        failing = "";
        pool.allocate(8 * MIB).release();
        assertThat(mapped).isEmpty();
    }

    @Test
    void aStackThatOverflowsAnywhereInARequestLeaksNothing() throws InterruptedException {
        try (Pool real = new MmapProvider().create(Settings.DEFAULTS)) {
            real.allocate(8).release();
            Block[] blocks = new Block[20_000];
            for (int round = 0; round < 20; round++) {
                Thread small = new Thread(null, () -> allocateUntilOverflow(real, blocks, 0), "small", 1);
                small.start();
                small.join();
                assertThat(blocks[0]).isNotNull();
                for (int i = 0; blocks[i] != null; i++) {
                    blocks[i].release();
                    blocks[i] = null;
                }
            }
            assertThat(real.statistics().heldBytes()).isZero();
        }
    }

    private static void allocateUntilOverflow(Pool pool, Block[] blocks, int depth) {
        try {
            blocks[depth] = pool.allocate(8);
            if (depth + 2 < blocks.length) {
                allocateUntilOverflow(pool, blocks, depth + 1);
            }
        } catch (StackOverflowError expected) {
            // What matters is what the pool holds afterwards.
        }
    }

    private void step(String name) {
        if (name.equals(failing)) {
            throw new StackOverflowError();
        }
    }

    private Machine machine() {
        Object system = Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {SystemMemory.class}, (proxy, method, arguments) -> {
                    step(method.getName());
                    return switch (method.getName()) {
                        case "availableBytes" -> roomBytes;
                        case "map" -> {
                            long address = (mapped.size() + 1L) << 30;
                            mapped.add(address);
                            yield address;
                        }
                        case "unmap" -> mapped.remove(arguments[0]);
                        default -> method.invoke(SystemMemory.ofThisMachine(), arguments);
                    };
                });
        return new Machine((SystemMemory) system, notice -> {});
    }
}
