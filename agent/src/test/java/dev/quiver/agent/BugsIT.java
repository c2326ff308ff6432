package dev.quiver.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each planted bug is traced to its lines while the program runs. */
class BugsIT {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        childLeak       | Netty:trace=leaks            | 64 bytes open as the allocator "request" closes
        allocatorLimit  | Unsafe:trace=leaks           | "ROOT", whose limit is 8 MiB, refused 64 bytes; "hog" 8 MiB
        poolLimit       | Arena:limit=64m:trace=leaks  | the pool Arena refused 64 bytes; "hog" 64 MiB
        imported        | Netty:trace=leaks            | (4096 bytes) in 1 imported buffer; That is all the open memory
        children        | Arena:trace=leaks            | 10,000 child allocators from one; 20,000 child allocators not closed
        stream          | Netty:trace=leaks            | "flight-client" closes; Their allocator was made; 1 Flight stream still open
        extraRetain     | Guard                        | 1 retain with no release
        doubleClose     | Guard                        | a double close of a buffer of 64 bytes; closed first
        readAfterClose  | Guard                        | a read or write after close; closed first
        writeAfterClose | Guard                        | a write after close to a buffer of 64 bytes, at offset 8
        overflow        | Guard                        | a write past the end of a buffer of 64 bytes, at offset 64
        doubling        | Netty:trace=profile          | has doubled a vector; Presize it
        rounding        | Unsafe:trace=profile         | to rounding in 1 buffer; took 8 MiB
            scratch         | Netty:trace=profile          | buffers of up to 16 bytes; reuse it
            unfilled        | Netty:trace=profile          | MiB zero or unwritten in 1 buffer; a smaller capacity
            closedTooEarly  | Netty:trace=leaks            | 1 reader still open: never closed, or the allocator is closed too early
            keptSlices      | Arena:trace=leaks            | is still retained; Guard names that line
            uncheckedRead   | Guard                        | a read or write after close; closed first
            closedAllocator | Guard                        | an allocation from the closed allocator "ROOT"
        """)
    void namesTheLines(String bug, String allocator, String phrases) throws Exception {
        List<Path> jars = Jars.libraries();
        jars.addAll(allocator.startsWith("Unsafe") ? Jars.named("arrow-memory-unsafe-") : List.of());
        check(jars, bug, allocator, phrases.split("; "));
    }

    @Test
    void aThousandRefusalsGiveThreeReports() throws Exception {
        Jvm jvm = run(Jars.libraries(), "allocatorLimit", "Arena:trace=leaks");
        assertThat(jvm.said()).filteredOn(line -> line.contains("refused")).hasSize(3);
    }

    @Test
    void guardSaysNothingOfACorrectProgram() throws Exception {
        Jvm jvm = Jvm.run(
                Jvm.AGENT, Jvm.TYPE + "Guard:fast=all", "-cp", Jvm.join(Jars.libraries()), "program.Flights", "both");
        assertThat(jvm.printed(FastPathsIT.CALLS).said()).allMatch(line -> !line.matches("(Guard|leak|no leaks).*"));
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {"15.0.2", "18.3.0"})
    void olderReleasesNameThemToo(String version) throws Exception {
        List<Path> jars = Releases.classPath(version, "flight-core", "arrow-compression");
        check(jars, "imported", "Guard", "in 1 imported buffer");
        check(jars, "extraRetain", "Guard", "1 retain with no release");
        check(jars, "readAfterClose", "Guard", "closed first");
        check(jars, "allocatorLimit", "Netty:trace=leaks", "whose limit is 8 MiB");
        check(jars, "doubling", "Arena:grow=false:trace=profile", "Presize it");
    }

    private void check(List<Path> jars, String bug, String allocator, String... phrases) throws Exception {
        Jvm jvm = run(jars, bug, allocator).printed("(Bugs.java:");
        assertThat(jvm.err()).contains(phrases).contains(jvm.out().lines().toList());
    }

    private Jvm run(List<Path> jars, String bug, String allocator) throws Exception {
        return Jvm.run(
                Jvm.AGENT,
                Jvm.TYPE + allocator,
                "-Dquiver.trace.dir=" + folder,
                "-cp",
                Jvm.join(jars),
                "program.Bugs",
                bug);
    }
}
