package dev.quiver.bench.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.quiver.bench.Cli;
import dev.quiver.bench.Outside;
import dev.quiver.bench.job.batch.Pyarrow;
import dev.quiver.bench.job.data.Workload;
import dev.quiver.bench.measure.Forks;
import dev.quiver.bench.measure.Peer;
import dev.quiver.bench.profiler.MemoryProfiler;
import dev.quiver.bench.program.Sleeper;
import dev.quiver.bench.report.Environment;
import dev.quiver.bench.report.Text;
import dev.quiver.bench.users.Allocating;
import dev.quiver.bench.users.UsersProvider;
import dev.quiver.fixtures.Processes;
import dev.quiver.internal.os.Usage;
import dev.quiver.spi.PoolProvider;
import java.io.BufferedReader;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class CompareIT {
    private static final String JAVA = Processes.tool("java");
    private static final Path TEST_CLASSES = Cli.ROOT.resolve("bench/target/test-classes");

    @TempDir
    Path folder;

    @Test
    void aUsersAllocatorTakesPartAndStraySettingsDoNot() throws Exception {
        Files.writeString(
                Files.createDirectories(folder.resolve("META-INF/services")).resolve(PoolProvider.class.getName()),
                UsersProvider.class.getName());
        ProcessBuilder builder = Cli.jarProcess(
                        "compare",
                        "--quick",
                        "--forks=1",
                        "--format=json",
                        "--rows=3000",
                        "--allocators=mine,Arena",
                        "--class-path",
                        "." + File.pathSeparator + TEST_CLASSES)
                .directory(folder.toFile());
        Stream.of("QUIVER_LIMIT", "MALLOC_TOP_PAD_", "GLIBC_TUNABLES", "MIMALLOC_VERBOSE", "TCMALLOC_RELEASE_RATE")
                .forEach(name -> builder.environment().put(name, "1k"));
        Cli run = Cli.of(builder);

        assertThat(run.json().get("results").findValuesAsText("allocator")).containsExactly("Mine", "Arena");
        assertThat(run.json().findValues("error")).isEmpty();
        assertThat(run.json().get("notes").toString())
                .contains("GLIBC_TUNABLES, MALLOC_TOP_PAD_, MIMALLOC_VERBOSE, QUIVER_LIMIT, TCMALLOC_RELEASE_RATE");
    }

    @Test
    void comparesAProgram() throws Exception {
        String classPath = Cli.ROOT.resolve("bench/target/quiver.jar") + File.pathSeparator + TEST_CLASSES;
        Cli run = Cli.jar(
                "compare",
                "--forks=1",
                "--format=json",
                "--html",
                folder.resolve("page.html"),
                "--allocators=Arena,Arena:limit=4m",
                "--",
                JAVA,
                "-Ddb.password=hunter2",
                "-cp",
                classPath,
                Allocating.class.getName());
        JsonNode arena = run.json().at("/results/0");

        assertThat(run.exitCode()).isZero();
        assertThat(run.out()).doesNotContain("own output", "hunter2");
        assertThat(folder.resolve("page.html"))
                .content()
                .contains("db.password=***")
                .doesNotContain("hunter2");
        assertThat(run.json().get("title").asText())
                .isEqualTo("Running java " + Allocating.class.getName() + " under each allocator");
        assertThat(arena.get("usedAllocator").asBoolean()).isTrue();
        assertThat(run.json().at("/results/1/error").asText()).contains("exit code 1", "quiver.limit");
        assumeTrue(Usage.available());
        assertThat(List.of("wallSeconds", "userSeconds", "faults"))
                .allMatch(key -> arena.get(key).asDouble() > 0);
        assertThat(arena.get("peakResidentBytes").asLong()).isGreaterThan(32 << 20);
    }

    @Test
    void saysWhenTheProgramFailsOrNeverUsesArrow() throws Exception {
        Cli idle = Cli.jar("compare", "--forks=1", "--allocators=Arena", "--", JAVA, "-version");
        Cli failing = Cli.jar("compare", "--allocators=Arena", "--", "sh", "-c", "echo no luck >&2; exit 3");

        assertThat(idle.out()).contains("never allocated through Arrow").doesNotContain("Recommendation");
        assertThat(failing.out()).contains("exit code 3: no luck", "failed under every allocator");
        assertThat(failing.exitCode()).isEqualTo(1);
    }

    /** As PySpark's does, the JVM ends after the program. */
    @Test
    @EnabledOnOs(OS.LINUX)
    void aJvmThatIsNotWaitedForCountsAndAnOutputThatDiffersIsNamed() throws Exception {
        String java = Text.shell(Forks.java(List.of("-XX:TieredStopAtLevel=1"), Sleeper.class, List.of("100000000")));
        JsonNode json = Cli.jar(
                        "compare",
                        "--forks=1",
                        "--format=json",
                        "--allocators=Unsafe,Arena",
                        "--",
                        "bash",
                        "-c",
                        "coproc { exec " + java
                                + "; }; read <&$COPROC; echo $JAVA_TOOL_OPTIONS | grep -o type=Arena; true")
                .json();
        assertThat(json.findValues("userSeconds")).hasSize(2).allMatch(seconds -> seconds.asDouble() > 0.05);
        assertThat(json.get("conclusion").toString()).contains("output differs by allocator: under Arena");
        assertThat(json.at("/environment/arrow").asText()).isEqualTo(Environment.version("arrow"));
        assertThat(json.at("/environment").has("netty")).isFalse();
    }

    @Test
    void twoBuildsOfOneAllocatorAreRefused() throws Exception {
        List<String> builds = new ArrayList<>();
        String file = UsersProvider.class.getName().replace('.', '/') + ".class";
        for (String build : List.of("old", "new")) {
            PathUtils.createParentDirectories(folder.resolve(build).resolve(file));
            Files.copy(TEST_CLASSES.resolve(file), folder.resolve(build).resolve(file));
            Files.writeString(
                    Files.createDirectories(folder.resolve(build + "/META-INF/services"))
                            .resolve(PoolProvider.class.getName()),
                    UsersProvider.class.getName());
            builds.add(folder.resolve(build).toString());
        }
        assertThat(Cli.jar("compare", "--class-path", String.join(File.pathSeparator, builds))
                        .err())
                .hasLineCount(1)
                .contains("two builds of Mine");
    }

    @Test
    void jmhObeysAnAllocatorInItsJvmFlagsOrRefusesTwo() throws Exception {
        String flag = "-Darrow.allocation.manager.type=Mmap";
        assertThat(Cli.jar("jmh", "--class-path", TEST_CLASSES, "UsersBenchmark", "-jvmArgsAppend", flag)
                        .out())
                .contains("the Arrow allocator is Mmap")
                .doesNotContain("allocator is Netty");
        assertThat(Cli.jar("jmh", "ReadBenchmark", "-p", "allocator=Arena", "-jvmArgsAppend", flag)
                        .err())
                .hasLineCount(1)
                .contains("name different allocators");
    }

    @Test
    void anInterruptedSweepKeepsItsPointsAndLeavesNothingBehind() throws Exception {
        Path temporary = Files.createDirectory(folder.resolve("tmp"));
        ProcessBuilder builder = Cli.jarProcess(
                "sweep", "--quick", "--format=json", "--rows=2000", "--batch-size=64k,1m", "--allocators=Arena");
        builder.command().add(1, "-Djava.io.tmpdir=" + temporary);
        builder.environment().remove("TMPDIR");
        Path out = folder.resolve("out.json");
        Process sweep = builder.redirectOutput(out.toFile()).start();
        List<ProcessHandle> forks = List.of();
        try (BufferedReader progress = sweep.errorReader(UTF_8)) {
            assertThat(progress.lines().filter(line -> line.startsWith("[2/2")).findFirst())
                    .isPresent();
            while (forks.isEmpty() && sweep.isAlive()) {
                forks = sweep.descendants().toList();
            }
            // SIGTERM, because a build that runs in the background ignores SIGINT. The JVM treats them alike.
            sweep.toHandle().destroy();
            assertThat(sweep.waitFor()).isEqualTo(143);
        }
        JsonNode json = new ObjectMapper().readTree(out.toFile());

        assertThat(json.get("results").findValuesAsText("batchBytes")).containsExactly("65536");
        assertThat(json.get("notes").toString()).contains("Interrupted");
        assertThat(forks).isNotEmpty().noneMatch(ProcessHandle::isAlive);
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    @Tag("slow")
    void everyAllocatorAndPeerReadsTheSameFromAUsersFile() throws Exception {
        Outside.require(Pyarrow.whyNot(Workload.DEFAULT).isEmpty(), "pyarrow");
        Peer.LIBRARIES.forEach(peer -> Outside.require(peer.library().isPresent(), peer.debianPackage()));
        Path file = Files.copy(Outside.data("everyday/zstd.feather"), folder.resolve("my data.feather"));
        JsonNode results =
                Cli.jar("compare", file, "--quick", "--format=json").json().get("results");

        assertThat(results.findValuesAsText("allocator"))
                .containsExactlyInAnyOrder(
                        "Netty",
                        "NettyTuned",
                        "Unsafe",
                        "NettyPooled",
                        "NettyAdaptive",
                        "Direct",
                        "Mmap",
                        "Arena",
                        "Arena:fast=all",
                        "jemalloc",
                        "mimalloc",
                        "tcmalloc",
                        "glibcTuned",
                        "jemallocTuned",
                        "mimallocTuned",
                        "ceiling",
                        "map",
                        "pyarrow");
        assertThat(results.findValues("error")).isEmpty();
        assertThat(Set.copyOf(results.findValuesAsText("checksum"))).hasSize(1);
    }

    @Test
    @Tag("slow")
    void theJvmKnobsReachTheForks() throws Exception {
        Outside.program("taskset");
        Path log = folder.resolve("gc.log");
        Cli run = Cli.jar(
                "compare",
                "--quick",
                "--forks=1",
                "--allocators=Arena",
                "--type=int",
                "--rows=100000",
                "--source=heap",
                "--reader=view",
                "--gc=parallel",
                "--cpus=0",
                "--jvm-flags",
                "-Xlog:gc*:file=" + log);

        assertThat(run.exitCode()).as(run.out()).isZero();
        assertThat(log).content().contains("Using Parallel", " 1 available");
    }

    @Test
    @Tag("slow")
    void plainJmhTakesAllocatorsAndTheProfiler() throws Exception {
        Outside.require(Peer.TCMALLOC.library().isPresent(), "tcmalloc");
        Cli run = Cli.jar(
                "jmh",
                "read.ReadBenchmark",
                "-p",
                "allocator=Arena,tcmalloc",
                "-p",
                "batchSize=1m",
                "-f",
                "1",
                "-wi",
                "0",
                "-i",
                "1",
                "-r",
                "100ms",
                "-prof",
                "stack",
                "-prof",
                MemoryProfiler.class.getName());

        assertThat(run.exitCode()).isZero();
        assertThat(run.out())
                .containsPattern("read:gigabits +Arena")
                .containsPattern("read:mem.faults.norm +tcmalloc")
                .contains("Thread state");
    }
}
