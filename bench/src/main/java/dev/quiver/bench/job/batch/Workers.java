package dev.quiver.bench.job.batch;

import dev.quiver.QuiverAllocator;
import dev.quiver.bench.job.data.ReaderStyle;
import dev.quiver.bench.job.data.Tally;
import dev.quiver.bench.measure.Contender;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.util.AutoCloseables;

/** The allocator that a row's name stands for, and each thread's worker on a child of it. */
final class Workers implements Closeable {
    /** One thread's worker, and what it has done. */
    record Hand(Worker worker, Tally tally) {}

    private final Contender contender;
    private final QuiverAllocator root;
    private final List<Hand> hands = new ArrayList<>();

    /** In the order of closing. */
    private final Deque<AutoCloseable> owned = new ArrayDeque<>();

    Workers(Contender contender, Work work, ReaderStyle style, int threads) throws IOException {
        this.contender = contender;
        root = (Figures.isAllocator(contender.name())
                        ? contender
                        : new Contender(Contender.ARENA, contender.settings()))
                .open();
        owned.push(root);
        for (int thread = 0; thread < threads; thread++) {
            BufferAllocator parent = root;
            if (contender.is(Figures.CEILING)) {
                parent = own(own(new CeilingPool(root)).newRoot());
            }
            Tally tally = new Tally(style);
            hands.add(new Hand(
                    work.worker(own(parent.newChildAllocator("worker-" + thread, 0, Long.MAX_VALUE)), tally), tally));
        }
    }

    List<Hand> hands() {
        return hands;
    }

    /** The memory that the allocator has taken, as far as it tells; none for a mapping. */
    long heldBytes() {
        return contender.is(Figures.MAP)
                ? 0
                : Math.max(root.getAllocatedMemory(), root.statistics().heldBytes());
    }

    /** The least limit under which the job would have run just as it did. */
    long peakBytes() {
        return Math.max(root.getPeakMemoryAllocation(), root.quickStatistics().peakBytes());
    }

    /** Closes the workers, and with them every buffer. The allocator stays open. */
    void dismiss() throws IOException {
        while (!hands.isEmpty()) {
            hands.remove(0).worker().close();
        }
    }

    /** Throws if a buffer has leaked. */
    @Override
    public void close() throws IOException {
        dismiss();
        owned.forEach(AutoCloseables::closeNoChecked);
    }

    private <T extends AutoCloseable> T own(T part) {
        owned.push(part);
        return part;
    }
}
