package dev.quiver.tracing.internal;

import dev.quiver.internal.PoolManager;
import dev.quiver.internal.arrow.ArrowInternals;
import dev.quiver.internal.diagnostics.Findings;
import dev.quiver.internal.diagnostics.Findings.Act;
import dev.quiver.internal.diagnostics.Findings.Finding;
import dev.quiver.internal.diagnostics.Stack;
import dev.quiver.internal.diagnostics.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BoundsChecking;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.BufferLedger;
import org.jspecify.annotations.Nullable;

/**
 * Who retained and released one buffer, as the agent tells it under Guard.
 *
 * <p>A count does not say which reference a release ends, so that is a guess: one made in the same way, by the program
 * itself or inside Arrow; then the one nearest in the call tree; then the oldest. Guessing names stacks, which is slow,
 * so it waits for a report or a long history.
 */
public final class References {
    private static final int MOST_UNSETTLED = 64;

    /** A leak of references repeats a few lines, and a double close is explained by the last few. */
    private static final int MOST_KEPT = 16;

    private static final int RELEASES_KEPT = 3;

    private record Change(boolean gain, int count, Act act) {}

    private final Act allocated;
    private final List<Change> unsettled = new ArrayList<>();
    private final List<Act> holders = new ArrayList<>();
    private final List<Act> releases = new ArrayList<>();

    private References(Act allocated) {
        this.allocated = allocated;
        holders.add(allocated);
    }

    /** Before an allocator gets a reference: by allocation, transfer or sharing. */
    public static void associating(BufferLedger ledger) {
        if (ledger.getAllocationManager() instanceof PoolManager manager) {
            // Arrow holds the manager's lock here.
            if (manager.history() instanceof References known) {
                known.add(new Change(true, 1, Act.now()));
            } else {
                manager.setHistory(new References(Act.now()));
            }
        }
    }

    /** Before the count goes up, or with a negative {@code change} down. */
    public static void changing(BufferLedger ledger, int change) {
        References known = of(ledger.getAllocationManager());
        if (known == null) {
            return;
        }
        if (ledger.getRefCount() <= 0) {
            known.report(ledger, change < 0 ? "a double close of" : "a retain after close of", "again");
        } else {
            known.add(new Change(change > 0, Math.abs(change), Act.now()));
        }
    }

    /** Before Arrow throws for a use of a released buffer. */
    public static void refusing(ArrowBuf buffer) {
        if (buffer.getReferenceManager() instanceof BufferLedger ledger) {
            References known = of(ledger.getAllocationManager());
            if (known != null) {
                known.report(ledger, "a read or write after close of", "used");
            }
        }
    }

    /** Before each read or write. With its bounds checks off, Arrow lets that of a released buffer pass. */
    public static void using(ArrowBuf buffer) {
        if (!BoundsChecking.BOUNDS_CHECKING_ENABLED && buffer.refCnt() <= 0) {
            refusing(buffer);
        }
    }

    /** Arrow refuses a closed allocator only where assertions are on. */
    public static void allocating(BufferAllocator allocator) {
        if (ArrowInternals.isClosed(allocator)) {
            Act now = Act.now();
            Findings.report(new Finding(
                    "an allocation from the closed allocator " + Words.quoted(allocator.getName()) + "\n"
                            + now.print("allocated"),
                    now));
        }
    }

    /** The retains of an open buffer that no release matches. */
    static List<Stack> unmatchedRetains(AllocationManager manager) {
        References known = of(manager);
        return known == null ? List.of() : known.unmatchedRetains();
    }

    private static @Nullable References of(AllocationManager manager) {
        return manager instanceof PoolManager pooled && pooled.history() instanceof References known ? known : null;
    }

    private synchronized List<Stack> unmatchedRetains() {
        settle();
        return holders.stream()
                .filter(act -> !act.equals(allocated))
                .map(Act::stack)
                .toList();
    }

    private synchronized void add(Change change) {
        if (unsettled.size() >= MOST_UNSETTLED) {
            settle();
        }
        unsettled.add(change);
    }

    private void settle() {
        for (Change change : unsettled) {
            for (int step = 0; step < Math.min(change.count, MOST_KEPT); step++) {
                if (change.gain) {
                    keep(holders, change.act, MOST_KEPT);
                } else {
                    end(change.act.stack());
                }
            }
            if (!change.gain) {
                keep(releases, change.act, RELEASES_KEPT);
            }
        }
        unsettled.clear();
    }

    private void end(Stack release) {
        holders.stream()
                .min(Comparator.comparing((Act act) -> act.stack().isDirect() != release.isDirect())
                        .thenComparing(act -> -act.stack().sharedCallers(release)))
                .ifPresent(holders::remove);
    }

    private static void keep(List<Act> acts, Act newest, int most) {
        if (acts.size() == most) {
            acts.remove(0);
        }
        acts.add(newest);
    }

    private synchronized void report(BufferLedger ledger, String what, String verb) {
        Act now = Act.now();
        settle();
        StringBuilder text = new StringBuilder(what + " a buffer of " + Words.size(ledger.getSize()) + "\n");
        text.append(now.print(verb));
        for (int index = releases.size() - 1; index >= 0; index--) {
            text.append(
                    releases.get(index).print(index == releases.size() - 1 ? "closed first" : "released before that"));
        }
        Findings.report(new Finding(text + allocated.print("allocated"), now));
    }
}
