package dev.quiver.tracing.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;

/** The {@code leaks} tracer: words the report for some allocators, and publishes it. */
record Leaks(Sampler sampler, Path directory) {
    /** The whole report, for a caller who asked. */
    String report(List<BufferAllocator> allocators) {
        return text(under(allocators), openBytes(allocators), "now", Integer.MAX_VALUE);
    }

    /** Prints the largest stacks and saves them all, if anything is open; says whether it was. */
    boolean publish(List<BufferAllocator> roots, String when) {
        long openBytes = openBytes(roots);
        if (openBytes == 0) {
            return false;
        }
        LeakReport report = under(roots);
        System.err.print("quiver: leak: " + text(report, openBytes, when, LeakReport.PRINTED_STACKS));
        try {
            Path file = Output.createFile(directory, "-leaks.txt");
            Files.writeString(file, text(report, openBytes, when, Integer.MAX_VALUE));
            Output.say("the leak report is in " + file.toAbsolutePath());
        } catch (IOException e) {
            Output.say("the leak report was not saved (" + e + "). Point quiver.trace.dir at another folder.");
        }
        return true;
    }

    private LeakReport under(List<BufferAllocator> allocators) {
        Set<BufferAllocator> wanted = new HashSet<>(allocators);
        return new LeakReport(
                sampler.open().stream().filter(sample -> sample.isUnder(wanted)).toList());
    }

    private String text(LeakReport report, long openBytes, String when, int maxStacks) {
        return LeakReport.size(openBytes) + " open " + when + "\n" + report.print(maxStacks)
                + report.coverage(openBytes, sampler.certainBytes());
    }

    private static long openBytes(List<BufferAllocator> allocators) {
        return allocators.stream()
                .mapToLong(BufferAllocator::getAllocatedMemory)
                .sum();
    }
}
