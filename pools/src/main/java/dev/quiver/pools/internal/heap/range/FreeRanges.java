package dev.quiver.pools.internal.heap.range;

import static dev.quiver.pools.internal.heap.base.Invariants.check;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The free parts of all regions, as a treap ordered by region and offset in which each node knows the longest range
 * below it. That finds the lowest range of a given length in logarithmic time, however many regions and ranges there
 * are. A change neither recurses nor makes an object once it has begun, so no error can leave it half done.
 *
 * <p>Invariants: ranges neither overlap nor touch, and {@code longestBytes} is right at every node. Not thread-safe.
 */
final class FreeRanges {
    private @Nullable Node root;
    private int prioritySeed = 1;

    /** The lowest range with room for {@code bytes}; valid until the next change. */
    @Nullable
    Node lowestFit(long bytes) {
        Node node = root;
        while (node != null && node.longestBytes >= bytes) {
            if (longest(node.left) >= bytes) {
                node = node.left;
            } else if (node.bytes >= bytes) {
                return node;
            } else {
                node = node.right;
            }
        }
        return null;
    }

    boolean isFree(Region region, long offset, long bytes) {
        Node holder = floor(region, offset);
        return holder != null && holder.end() >= offset + bytes;
    }

    /** The free parts between those offsets, highest first. */
    List<Span> between(Region region, long from, long to) {
        List<Span> parts = new ArrayList<>();
        for (Node range = floor(region, to - 1);
                range != null && range.end() > from;
                range = floor(region, range.offset - 1)) {
            long start = Math.max(from, range.offset);
            parts.add(new Span(region, start, Math.min(to, range.end()) - start));
        }
        return parts;
    }

    /** Frees the range of a node that has not been used before, and joins it to its neighbours. */
    void add(Node range) {
        Node before = floor(range.region, range.end() - 1);
        check(before == null || before.end() <= range.offset, "a range is freed once");
        Node after = floor(range.region, range.end());
        long end = range.end();
        if (after != null && after.offset == end) {
            end = after.end();
            delete(after);
        }
        if (before != null && before.end() == range.offset) {
            resize(before, before.offset, end);
        } else {
            range.bytes = end - range.offset;
            insert(range);
        }
    }

    /** Takes out a range, which may be any part of a free one. */
    void remove(Region region, long offset, long bytes) {
        Node holder = floor(region, offset);
        long end = offset + bytes;
        if (holder == null || holder.end() < end) {
            throw new IllegalStateException("Broken invariant: only free bytes are taken");
        }
        if (holder.offset < offset) {
            Node rest = end < holder.end() ? new Node(region, end, holder.end() - end) : null;
            resize(holder, holder.offset, offset);
            if (rest != null) {
                insert(rest);
            }
        } else if (end < holder.end()) {
            resize(holder, end, holder.end());
        } else {
            delete(holder);
        }
    }

    /** The ranges of at least that length, lowest first. */
    List<Run> atLeast(long bytes) {
        List<Run> ranges = new ArrayList<>();
        collect(root, bytes, ranges);
        return ranges;
    }

    void checkInvariants() {
        checkNode(root, null);
        Run last = null;
        for (Run range : atLeast(0)) {
            check(range.bytes() > 0, "no free range is empty");
            check(
                    last == null || precedes(last.region(), last.end(), range.region(), range.offset()),
                    "free ranges are in order and apart");
            last = range;
        }
    }

    /** The last range of the region that starts at or before the offset. */
    private @Nullable Node floor(Region region, long offset) {
        Node best = null;
        Node node = root;
        while (node != null) {
            if (precedes(region, offset, node.region, node.offset)) {
                node = node.left;
            } else {
                best = node;
                node = node.right;
            }
        }
        return best != null && best.region == region ? best : null;
    }

    private static boolean precedes(Region region, long offset, Region otherRegion, long otherOffset) {
        return region == otherRegion ? offset < otherOffset : region.precedes(otherRegion);
    }

    private void resize(Node node, long offset, long end) {
        node.offset = offset;
        node.bytes = end - offset;
        refreshFrom(node);
    }

    private void insert(Node fresh) {
        // Xorshift: priorities only need to be unrelated to offsets, and a fixed seed keeps runs repeatable.
        prioritySeed ^= prioritySeed << 13;
        prioritySeed ^= prioritySeed >>> 17;
        prioritySeed ^= prioritySeed << 5;
        fresh.priority = prioritySeed;
        boolean left = false;
        for (Node node = root; node != null; node = left ? node.left : node.right) {
            fresh.parent = node;
            left = precedes(fresh.region, fresh.offset, node.region, node.offset);
        }
        link(fresh.parent, left, fresh);
        while (fresh.parent != null && fresh.priority > fresh.parent.priority) {
            rotateAbove(fresh, fresh.parent);
        }
        refreshFrom(fresh);
    }

    private void delete(Node node) {
        while (node.left != null && node.right != null) {
            rotateAbove(node.left.priority > node.right.priority ? node.left : node.right, node);
        }
        replace(node, node.left != null ? node.left : node.right);
        refreshFrom(node.parent);
        // A stale span still names its node, and must not keep the rest of the tree alive.
        node.parent = null;
        node.left = null;
        node.right = null;
    }

    /** Leaves {@code longestBytes} right for the parent only. */
    private void rotateAbove(Node child, Node parent) {
        boolean wasLeft = parent.left == child;
        replace(parent, child);
        link(parent, wasLeft, wasLeft ? child.right : child.left);
        link(child, !wasLeft, parent);
        parent.refresh();
    }

    private void replace(Node old, @Nullable Node fresh) {
        link(old.parent, old.parent != null && old.parent.left == old, fresh);
    }

    private void link(@Nullable Node parent, boolean left, @Nullable Node child) {
        if (parent == null) {
            root = child;
        } else if (left) {
            parent.left = child;
        } else {
            parent.right = child;
        }
        if (child != null) {
            child.parent = parent;
        }
    }

    private static void refreshFrom(@Nullable Node lowest) {
        for (Node node = lowest; node != null; node = node.parent) {
            node.refresh();
        }
    }

    private static void collect(@Nullable Node node, long bytes, List<Run> ranges) {
        if (node != null && node.longestBytes >= bytes) {
            collect(node.left, bytes, ranges);
            if (node.bytes >= bytes) {
                ranges.add(new Run(node.region, node.offset, node.bytes));
            }
            collect(node.right, bytes, ranges);
        }
    }

    private static long checkNode(@Nullable Node node, @Nullable Node parent) {
        if (node == null) {
            return 0;
        }
        check(node.parent == parent && (parent == null || parent.priority >= node.priority), "the ranges form a treap");
        long longest = Math.max(node.bytes, Math.max(checkNode(node.left, node), checkNode(node.right, node)));
        check(node.longestBytes == longest, "a node knows the longest range below it");
        return longest;
    }

    private static long longest(@Nullable Node node) {
        return node == null ? 0 : node.longestBytes;
    }

    static final class Node {
        final Region region;
        long offset;
        long bytes;
        private int priority;
        private long longestBytes;
        private @Nullable Node parent;
        private @Nullable Node left;
        private @Nullable Node right;

        Node(Region region, long offset, long bytes) {
            this.region = region;
            this.offset = offset;
            this.bytes = bytes;
        }

        long end() {
            return offset + bytes;
        }

        private void refresh() {
            longestBytes = Math.max(bytes, Math.max(longest(left), longest(right)));
        }
    }
}
