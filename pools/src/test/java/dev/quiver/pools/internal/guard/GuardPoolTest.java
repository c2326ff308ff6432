package dev.quiver.pools.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.internal.diagnostics.Findings;
import dev.quiver.internal.os.RawMemory;
import dev.quiver.internal.settings.Fill;
import dev.quiver.internal.settings.Settings;
import dev.quiver.spi.Block;
import dev.quiver.spi.Pool;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GuardPoolTest {
    private final List<String> found = new CopyOnWriteArrayList<>();
    private final Runnable stopListening = Findings.listen(
            finding -> found.add(finding.text().lines().findFirst().orElseThrow()));
    private final Pool pool = new GuardProvider().create(Settings.DEFAULTS.with("idle", "never"));

    @AfterEach
    void close() {
        pool.close();
        stopListening.run();
    }

    @ParameterizedTest
    @CsvSource({
        "100, -1, before the start of",
        "100, -128, before the start of",
        "100, 100, past the end of",
        "0, 0, past the end of",
        "3, 130, past the end of"
    })
    void aWriteBesideABlockIsFoundOnceWithItsOffset(long bytes, long offset, String where) {
        Block block = pool.allocate(bytes);
        RawMemory.putByte(block.address() + offset, (byte) 0);
        block.release();
        pool.trim();
        assertThat(found).containsExactly("a write " + where + " a buffer of " + bytes + " bytes, at offset " + offset);
    }

    @Test
    void anOpenBlockIsCheckedToo() {
        Block block = pool.allocate(8);
        RawMemory.putByte(block.address() + 8, (byte) 0);
        Findings.search();
        assertThat(found).hasSize(1);
        block.release();
    }

    @Test
    void aLateWriteIsFoundBeforeTheMemoryIsUsedAgain() {
        Block block = pool.allocate(1001);
        block.release();
        RawMemory.putByte(block.address() + 1000, (byte) 0);
        for (int other = 0; other < GuardPool.QUARANTINE_BLOCKS; other++) {
            pool.allocate(1001).release();
        }
        assertThat(found).containsExactly("a write after close to a buffer of 1001 bytes, at offset 1000");
    }

    @Test
    void aLateReadSeesPoisonAndNoOtherBlocksData() {
        Block freed = pool.allocate(64);
        freed.release();
        for (int other = 1; other < GuardPool.QUARANTINE_BLOCKS; other++) {
            Block block = pool.allocate(64);
            RawMemory.fill(block.address(), 64, (byte) 1);
            assertThat(RawMemory.getByte(freed.address())).isEqualTo(Fill.FREED);
            block.release();
        }
    }

    @Test
    void correctUseFindsNothingAndTheQuarantineIsBounded() {
        Random random = new Random(1);
        List<Block> live = new ArrayList<>();
        for (int step = 0; step < 20_000; step++) {
            long bytes = random.nextInt(1 << random.nextInt(19));
            live.add(pool.allocate(bytes));
            RawMemory.fill(live.get(live.size() - 1).address(), bytes, (byte) step);
            if (live.size() > 50) {
                live.remove(random.nextInt(live.size())).release();
            }
            assertThat(pool.statistics().idleBytes()).isLessThanOrEqualTo(GuardPool.QUARANTINE_BYTES);
        }
        live.forEach(Block::release);
        pool.close();
        assertThat(found).isEmpty();
    }
}
