package dev.quiver.pools.internal.heap;

import static dev.quiver.pools.internal.heap.Invariants.check;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The free parts of one region, as a treap ordered by offset in which each node knows the longest range below it. That
 * finds the lowest range of a given length in logarithmic time, however broken up the region is.
 *
 * <p>Invariants: ranges neither overlap nor touch, and {@code longestBytes} is right at every node. Not thread-safe.
 */
final class FreeRanges {
    static final long NONE = -1;

    record Range(long offset, long bytes) {}

    private @Nullable Node root;
    private int prioritySeed = 1;

    /** The offset of the lowest range with room for {@code bytes}, or {@link #NONE}. */
    long lowestFit(long bytes) {
        Node node = root;
        while (node != null && node.longestBytes >= bytes) {
            if (longest(node.left) >= bytes) {
                node = node.left;
            } else if (node.bytes >= bytes) {
                return node.offset;
            } else {
                node = node.right;
            }
        }
        return NONE;
    }

    /** Frees a range, and joins it to its neighbours. */
    void add(long offset, long bytes) {
        long start = offset;
        long end = offset + bytes;
        Node before = floor(end - 1);
        check(before == null || before.end() <= start, "a range is freed once");
        Node after = floor(end);
        if (after != null && after.offset == end) {
            end = after.end();
            root = delete(root, after.offset);
        }
        if (before != null && before.end() == start) {
            start = before.offset;
            root = delete(root, start);
        }
        insert(start, end - start);
    }

    /** Takes out a range, which may be any part of a free one. */
    void remove(long offset, long bytes) {
        Node holder = floor(offset);
        long end = offset + bytes;
        if (holder == null || holder.end() < end) {
            throw new IllegalStateException("Broken invariant: only free bytes are taken");
        }
        root = delete(root, holder.offset);
        insert(holder.offset, offset - holder.offset);
        insert(end, holder.end() - end);
    }

    /** The ranges of at least that length, lowest first. */
    List<Range> atLeast(long bytes) {
        List<Range> ranges = new ArrayList<>();
        collect(root, bytes, ranges);
        return ranges;
    }

    void checkInvariants() {
        checkNode(root);
        long end = -1;
        for (Range range : atLeast(0)) {
            check(range.bytes() > 0 && range.offset() > end, "free ranges are in order and apart");
            end = range.offset() + range.bytes();
        }
    }

    private @Nullable Node floor(long offset) {
        Node best = null;
        for (Node node = root; node != null; node = node.offset <= offset ? node.right : node.left) {
            best = node.offset <= offset ? node : best;
        }
        return best;
    }

    private void insert(long offset, long bytes) {
        if (bytes > 0) {
            // Xorshift: priorities only need to be unrelated to offsets, and a fixed seed keeps runs repeatable.
            prioritySeed ^= prioritySeed << 13;
            prioritySeed ^= prioritySeed >>> 17;
            prioritySeed ^= prioritySeed << 5;
            root = insert(root, new Node(offset, bytes, prioritySeed));
        }
    }

    private static Node insert(@Nullable Node node, Node fresh) {
        if (node == null) {
            return fresh;
        }
        if (fresh.offset < node.offset) {
            Node child = insert(node.left, fresh);
            return child.priority > node.priority
                    ? child.with(child.left, node.with(child.right, node.right))
                    : node.with(child, node.right);
        }
        Node child = insert(node.right, fresh);
        return child.priority > node.priority
                ? child.with(node.with(node.left, child.left), child.right)
                : node.with(node.left, child);
    }

    private static @Nullable Node delete(@Nullable Node node, long offset) {
        if (node == null) {
            return null;
        }
        if (offset == node.offset) {
            return join(node.left, node.right);
        }
        return offset < node.offset
                ? node.with(delete(node.left, offset), node.right)
                : node.with(node.left, delete(node.right, offset));
    }

    private static @Nullable Node join(@Nullable Node low, @Nullable Node high) {
        if (low == null || high == null) {
            return low == null ? high : low;
        }
        return low.priority > high.priority
                ? low.with(low.left, join(low.right, high))
                : high.with(join(low, high.left), high.right);
    }

    private static void collect(@Nullable Node node, long bytes, List<Range> ranges) {
        if (node != null && node.longestBytes >= bytes) {
            collect(node.left, bytes, ranges);
            if (node.bytes >= bytes) {
                ranges.add(new Range(node.offset, node.bytes));
            }
            collect(node.right, bytes, ranges);
        }
    }

    private static long checkNode(@Nullable Node node) {
        if (node == null) {
            return 0;
        }
        long longest = Math.max(node.bytes, Math.max(checkNode(node.left), checkNode(node.right)));
        check(node.longestBytes == longest, "a node knows the longest range below it");
        return longest;
    }

    private static long longest(@Nullable Node node) {
        return node == null ? 0 : node.longestBytes;
    }

    private static final class Node {
        final long offset;
        final long bytes;
        final int priority;
        long longestBytes;

        @Nullable
        Node left;

        @Nullable
        Node right;

        Node(long offset, long bytes, int priority) {
            this.offset = offset;
            this.bytes = bytes;
            this.priority = priority;
            longestBytes = bytes;
        }

        long end() {
            return offset + bytes;
        }

        Node with(@Nullable Node left, @Nullable Node right) {
            this.left = left;
            this.right = right;
            longestBytes = Math.max(bytes, Math.max(longest(left), longest(right)));
            return this;
        }
    }
}
