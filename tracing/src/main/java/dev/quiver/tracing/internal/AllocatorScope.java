package dev.quiver.tracing.internal;

import dev.quiver.internal.Bypass;
import dev.quiver.internal.diagnostics.Words;
import dev.quiver.internal.text.Units;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;

/** What some of Arrow's allocators and their descendants have open. */
record AllocatorScope(Set<BufferAllocator> allocators, Sampler sampler, Origins origins) implements Leaks.Scope {
    @Override
    public long openBytes() {
        return allocators.stream()
                .mapToLong(BufferAllocator::getAllocatedMemory)
                .sum();
    }

    @Override
    public IntFunction<String> lines() {
        long openBytes = openBytes();
        String children = origins.printChildren(allocators);
        if (openBytes == 0) {
            return maxStacks -> children;
        }
        LeakReport report = report();
        String openers = Openers.print(allocators);
        List<String> ownFactories = allocators.stream()
                .filter(allocator -> allocator.getAllocatedMemory() > 0)
                .flatMap(allocator -> Bypass.ownFactory(allocator).stream())
                .distinct()
                .toList();
        String rest = report.retained(Openers.readers(allocators))
                + report.coverage(openBytes, sampler, ownFactories)
                + children;
        // Where the buffers name no line of the user's, the openers do, and come first.
        boolean named = report.count() > 0 && report.largest().hasUserFrame();
        return maxStacks -> (named ? report.print(maxStacks) + openers : openers + report.print(maxStacks)) + rest;
    }

    @Override
    public String holders() {
        String children = allocators.stream()
                .flatMap(holder -> holder.getChildAllocators().stream())
                .map(child -> new Share(child.getName(), child.getAllocatedMemory()))
                .filter(share -> share.bytes > 0)
                .sorted(Comparator.comparingLong(Share::bytes).reversed())
                .limit(Leaks.HOLDERS)
                .map(share -> Words.quoted(share.name) + " " + Units.formatBytes(share.bytes))
                .collect(Collectors.joining(", "));
        return (children.isEmpty() ? "" : "  Its largest child allocators: " + children + "\n") + report().holders();
    }

    private LeakReport report() {
        return new LeakReport(
                sampler.open().stream()
                        .filter(sample -> Roots.isUnder(sample.owner(), allocators))
                        .toList(),
                sample -> Optional.ofNullable(sample.owner()).flatMap(origins::of));
    }

    private record Share(String name, long bytes) {}
}
