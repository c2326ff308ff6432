package dev.quiver.agent.attach;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LongSummaryStatistics;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

/** The resident bytes of this process, and those that the kernel's list of mappings shows the owner of. */
final class Mappings {
    static final Path FILE = Path.of("/proc/self/smaps");

    private static final Pattern ADDRESS = Pattern.compile("0x(\\p{XDigit}{1,16})");
    private static final Pattern CODE = Pattern.compile(".*(\\.so(\\.\\d+)*|\\.jsa|/hsperfdata_.*)( \\(deleted\\))?");

    /** A thread's stack lies above its guard pages, which are never more than this. */
    private static final long LARGEST_GUARD_BYTES = 256 << 10;

    long residentBytes;
    long heapBytes;

    /** Stacks, compiled code, libraries and the JDK's own files. */
    long jvmBytes;

    long fileBytes;

    Mappings() throws IOException {
        LongSummaryStatistics heap = heapAddresses();
        String home = System.getProperty("java.home") + "/";
        long guardEnd = -1;
        Owner owner = Owner.UNKNOWN;
        try (BufferedReader smaps = Files.newBufferedReader(FILE, ISO_8859_1)) {
            for (String line; (line = smaps.readLine()) != null; ) {
                if (line.startsWith("Rss:") || line.startsWith("Private_Hugetlb:")) {
                    add(owner, Long.parseLong(line.replaceAll("\\D", "")) << 10);
                } else if (!Character.isUpperCase(line.charAt(0))) {
                    String[] words = line.split("\\s+", 6);
                    int dash = words[0].indexOf('-');
                    long start = Long.parseUnsignedLong(words[0], 0, dash, 16);
                    long end = Long.parseUnsignedLong(words[0], dash + 1, words[0].length(), 16);
                    String path = words.length > 5 ? words[5] : "";
                    if ((start < heap.getMax() && end > heap.getMin()) || path.contains("java_heap")) {
                        owner = Owner.HEAP;
                    } else if (words[1].contains("x")
                            || path.startsWith(home)
                            || CODE.matcher(path).matches()) {
                        owner = Owner.JVM;
                    } else if (path.startsWith("/") && !path.startsWith("/anon_hugepage")) {
                        owner = Owner.FILE;
                    } else {
                        owner = start == guardEnd || path.equals("[stack]") ? Owner.JVM : Owner.UNKNOWN;
                    }
                    guardEnd = words[1].startsWith("---") && end - start <= LARGEST_GUARD_BYTES ? end : -1;
                }
            }
        }
    }

    private enum Owner {
        HEAP,
        JVM,
        FILE,
        UNKNOWN
    }

    private void add(Owner owner, long bytes) {
        residentBytes += bytes;
        heapBytes += owner == Owner.HEAP ? bytes : 0;
        jvmBytes += owner == Owner.JVM ? bytes : 0;
        fileBytes += owner == Owner.FILE ? bytes : 0;
    }

    /** What {@code jcmd GC.heap_info} prints. ZGC gives none, and names its mappings instead. */
    private static LongSummaryStatistics heapAddresses() {
        try {
            Object info = ManagementFactory.getPlatformMBeanServer()
                    .invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcHeapInfo", null, null);
            return ADDRESS.matcher(info.toString())
                    .results()
                    .mapToLong(address -> Long.parseUnsignedLong(address.group(1), 16))
                    .summaryStatistics();
        } catch (JMException e) {
            return new LongSummaryStatistics();
        }
    }
}
