package dev.quiver.bench.doctor;

import static dev.quiver.bench.doctor.Finding.Status.NOTE;
import static dev.quiver.bench.doctor.Finding.Status.OK;
import static dev.quiver.bench.doctor.Finding.Status.PROBLEM;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.quiver.bench.Cli;
import dev.quiver.bench.measure.Peer;
import dev.quiver.internal.os.Libc;
import dev.quiver.internal.os.SystemCallException;
import dev.quiver.internal.os.SystemMemory;
import dev.quiver.internal.settings.Settings;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class DoctorTest {
    private static final long GIB = 1L << 30;
    private static final long NONE = Long.MAX_VALUE;

    private final List<String> calls = new ArrayList<>();

    @Test
    void reportsEveryTopicAndAFixForAllThatIsNotWell() throws Exception {
        Cli result = Cli.run("doctor", "--format", "json");
        assertThat(result.exitCode()).as(result.err()).isZero();
        JsonNode rows = result.json().get("results");
        assertThat(rows.findValuesAsText("check"))
                .contains("JDK", "JVM flags", "Transparent huge pages", "hugetlb pages", "Container memory limit")
                .contains("NUMA nodes", "jemalloc", "mimalloc", "tcmalloc", "Trial mapping");
        assertThat(rows)
                .allMatch(row -> row.has("fix") != row.get("status").asText().equals("ok"));
    }

    @Test
    void hugePagesThatAreOffAreAProblem() {
        assertFix(Checks.hugePageMode("never", false), PROBLEM, "echo madvise");
        assertFix(Checks.hugePageMode("madvise", true), PROBLEM, "PR_SET_THP_DISABLE");
        assertThat(Checks.hugePageMode("always", false).status()).isEqualTo(OK);
    }

    @Test
    void aContainerNeedsAPoolLimitThatFitsBesideTheHeap() {
        assertFix(Checks.container(4 * GIB, 2 * GIB, NONE), PROBLEM, "-Dquiver.limit=1536m");
        assertFix(Checks.container(4 * GIB, 2 * GIB, 3 * GIB), PROBLEM, "-Dquiver.limit=1536m");
        assertFix(Checks.container(4 * GIB, 5 * GIB, GIB), PROBLEM, "-Xmx");
        assertThat(Checks.container(4 * GIB, 2 * GIB, GIB).status()).isEqualTo(OK);
        assertThat(Checks.container(NONE, 2 * GIB, NONE).status()).isEqualTo(OK);
    }

    @Test
    void flagsDependOnTheJdk() {
        List<String> opens = List.of("--add-opens=java.base/java.nio=ALL-UNNAMED");
        assertThat(Checks.flags(17, opens).status()).isEqualTo(OK);
        assertFix(Checks.flags(25, opens), NOTE, "with --enable-native-access=ALL-UNNAMED -Dio.netty.noUnsafe=false");
        assertFix(Checks.flags(25, List.of("--sun-misc-unsafe-memory-access=deny")), PROBLEM, "=allow");
        String deny = "--illegal-native-access=deny";
        assertFix(Checks.flags(25, List.of(deny)), PROBLEM, "malloc");
        assertThat(Checks.flags(25, List.of(deny, "--enable-native-access=a,ALL-UNNAMED"))
                        .status())
                .isEqualTo(NOTE);
    }

    @Test
    void whatIsOptionalGetsANote() {
        assertFix(Checks.hugetlb(100, 0), NOTE, "vm.nr_hugepages=612");
        assertFix(Checks.numa(2), NOTE, "numactl");
        assertFix(Checks.peer(Peer.JEMALLOC, Optional.empty()), NOTE, "libjemalloc2");
    }

    @Test
    void aBadSettingIsAProblem() {
        assertFix(Checks.settings(() -> Settings.DEFAULTS.withSpec("Arenna")), PROBLEM, "Arenna");
    }

    @Test
    void theTrialMappingJudgesWhatTheKernelGave() {
        assertThat(TrialMapping.run(kernel(TrialMapping.BYTES, 0), 2 << 20).status())
                .isEqualTo(OK);
        Finding fragmented = TrialMapping.run(kernel(TrialMapping.BYTES / 4, 0), 2 << 20);
        assertThat(fragmented.seen()).contains("25%");
        assertFix(fragmented, PROBLEM, "compact_memory");
        assertFix(TrialMapping.run(kernel(TrialMapping.BYTES, Libc.EINVAL), 2 << 20), NOTE, "5.14");
    }

    @Test
    void hugePagesTooLargeToUseAreNotCalledFragmentation() {
        assertFix(TrialMapping.run(kernel(0, 0), 512 << 20), NOTE, "small pages");
        assertThat(calls).doesNotContain("map");
    }

    @Test
    void aRefusedTrialMappingIsUnmapped() {
        assertFix(TrialMapping.run(kernel(0, Libc.ENOMEM), 2 << 20), PROBLEM, "ulimit");
        assertThat(calls).endsWith("populate", "unmap");
    }

    private SystemMemory kernel(long hugeBytes, int populateErrno) {
        return (SystemMemory) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {SystemMemory.class}, (self, method, args) -> {
                    calls.add(method.getName());
                    if (method.getName().equals("populate") && populateErrno != 0) {
                        throw new SystemCallException("madvise", populateErrno);
                    }
                    return switch (method.getName()) {
                        case "map" -> GIB;
                        case "hugePageBytes" -> hugeBytes;
                        default -> null;
                    };
                });
    }

    private static void assertFix(Finding finding, Finding.Status status, String fix) {
        assertThat(finding.status()).isEqualTo(status);
        assertThat(finding.fix()).contains(fix);
    }
}
