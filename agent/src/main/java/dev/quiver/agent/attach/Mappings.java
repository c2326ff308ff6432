package dev.quiver.agent.attach;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.FileNotFoundException;
import java.io.FileReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LongSummaryStatistics;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

/** The resident bytes of this process, and those that the kernel's list of mappings shows the owner of. */
final class Mappings {
    static final Path FILE = Path.of("/proc/self/smaps");

    /** The heap's ranges are in brackets. Shenandoah also prints the addresses of its tables. */
    private static final Pattern HEAP_ADDRESS = Pattern.compile("(?<=\\[|, ?)0x(\\p{XDigit}{1,16})");

    private static final Pattern CODE =
            Pattern.compile("/usr/lib/.*|.*(\\.so(\\.\\d+)*|\\.jsa|/hsperfdata_.*)( \\(deleted\\))?");

    /** A thread's stack lies above its guard pages, which are never more than this. */
    private static final long LARGEST_GUARD_BYTES = 256 << 10;

    long residentBytes;
    long heapBytes;

    /** Stacks, compiled code, libraries and the JDK's own files. */
    long jvmBytes;

    long fileBytes;

    /** The size of those files' mappings, resident or not. */
    long fileAddressBytes;

    long mallocUsedBytes;
    long mallocFreeBytes;

    /** What other allocators hold. Unlike the JVM, they map their memory without reserving it. */
    long unreservedBytes;

    private int pageBytes = Integer.MAX_VALUE;

    private enum Owner {
        HEAP,
        JVM,
        FILE,
        STACK,
        UNKNOWN
    }

    private static final class Mapping {
        long start;
        long end;
        Owner owner = Owner.UNKNOWN;
        long residentBytes;
        boolean isMainArena;
        boolean isWritable;
        boolean reserved;

        boolean mayBeMallocs() {
            return isWritable && (owner == Owner.STACK || owner == Owner.UNKNOWN);
        }
    }

    Mappings() throws IOException {
        Collection<Mapping> all = read();
        all.forEach(this::add);
        try (OwnMemory memory = new OwnMemory(pageBytes)) {
            Malloc malloc = new Malloc(memory);
            for (Mapping mapping : all.stream().filter(Mapping::mayBeMallocs).toList()) {
                long bytes = mapping.isMainArena
                        ? malloc.addHeap(mapping.start, mapping.end)
                        : malloc.add(mapping.start, mapping.end, mapping.reserved);
                // The kernel may have joined a stack's mapping with a chunk's.
                jvmBytes -= mapping.owner == Owner.STACK ? Math.min(bytes, mapping.residentBytes) : 0;
                unreservedBytes += mapping.reserved || mapping.owner == Owner.STACK
                        ? 0
                        : Math.max(0, mapping.residentBytes - bytes);
                residentBytes += Math.max(0, bytes - mapping.residentBytes);
            }
            mallocUsedBytes = malloc.usedBytes;
            mallocFreeBytes = malloc.freeBytes;
        } catch (FileNotFoundException e) {
            // A process with capabilities may not read itself so. Its malloc memory stays unexplained.
        }
    }

    /** Those of files, and those with resident pages. */
    private Collection<Mapping> read() throws IOException {
        LongSummaryStatistics heap = heapAddresses();
        Deque<Mapping> all = new ArrayDeque<>();
        long guardEnd = -1;
        Mapping mapping = new Mapping();
        try (BufferedReader smaps = new BufferedReader(new FileReader(FILE.toFile(), ISO_8859_1))) {
            for (String line; (line = smaps.readLine()) != null; ) {
                if (line.startsWith("Rss:") || line.startsWith("Private_Hugetlb:")) {
                    mapping.residentBytes += bytes(line);
                } else if (line.startsWith("KernelPageSize:")) {
                    pageBytes = (int) Math.min(pageBytes, bytes(line));
                } else if (line.startsWith("VmFlags:")) {
                    mapping.reserved = !line.contains(" nr");

                    // One that grows while the file is read is listed again.
                    while (!all.isEmpty() && Long.compareUnsigned(all.getLast().end, mapping.start) > 0) {
                        all.removeLast();
                    }
                    if (mapping.residentBytes > 0 || mapping.owner == Owner.FILE) {
                        all.add(mapping);
                    }
                } else if (!Character.isUpperCase(line.charAt(0))) {
                    String[] words = line.split("\\s+", 6);
                    mapping = parse(words, heap, guardEnd);
                    guardEnd = words[1].startsWith("---") && mapping.end - mapping.start <= LARGEST_GUARD_BYTES
                            ? mapping.end
                            : -1;
                }
            }
        }
        return all;
    }

    private static Mapping parse(String[] words, LongSummaryStatistics heap, long guardEnd) {
        Mapping mapping = new Mapping();
        int dash = words[0].indexOf('-');
        mapping.start = Long.parseUnsignedLong(words[0], 0, dash, 16);
        mapping.end = Long.parseUnsignedLong(words[0], dash + 1, words[0].length(), 16);
        String path = words.length > 5 ? words[5] : "";
        mapping.isMainArena = path.equals("[heap]");
        mapping.isWritable = words[1].startsWith("rw");
        if ((mapping.start < heap.getMax() && mapping.end > heap.getMin()) || path.contains("java_heap")) {
            mapping.owner = Owner.HEAP;
        } else if (words[1].contains("x")
                || path.startsWith(System.getProperty("java.home") + "/")
                || CODE.matcher(path).matches()) {
            mapping.owner = Owner.JVM;
        } else if (path.startsWith("/") && words[1].startsWith("r") && !path.startsWith("/anon_hugepage")) {
            mapping.owner = Owner.FILE;
        } else if (mapping.start == guardEnd || path.equals("[stack]")) {
            mapping.owner = Owner.STACK;
        }
        return mapping;
    }

    private void add(Mapping mapping) {
        residentBytes += mapping.residentBytes;
        switch (mapping.owner) {
            case HEAP -> heapBytes += mapping.residentBytes;
            case JVM, STACK -> jvmBytes += mapping.residentBytes;
            case FILE -> {
                fileBytes += mapping.residentBytes;
                fileAddressBytes += mapping.end - mapping.start;
            }
            case UNKNOWN -> {}
        }
    }

    private static long bytes(String line) {
        return Long.parseLong(line.substring(line.indexOf(':') + 1, line.length() - "kB".length())
                        .strip())
                << 10;
    }

    /** What {@code jcmd GC.heap_info} prints. ZGC gives none, and names its mappings instead. */
    private static LongSummaryStatistics heapAddresses() {
        try {
            Object info = ManagementFactory.getPlatformMBeanServer()
                    .invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcHeapInfo", null, null);
            return HEAP_ADDRESS
                    .matcher(info.toString())
                    .results()
                    .mapToLong(address -> Long.parseUnsignedLong(address.group(1), 16))
                    .summaryStatistics();
        } catch (JMException e) {
            return new LongSummaryStatistics();
        }
    }
}
