package dev.quiver.tracing;

import static dev.quiver.tracing.Fixtures.MIB;
import static dev.quiver.tracing.Fixtures.traced;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.quiver.PoolStatistics;
import dev.quiver.Quiver;
import dev.quiver.QuiverAllocator;
import dev.quiver.internal.pool.ForwardingPool;
import dev.quiver.pools.internal.mmap.MmapProvider;
import dev.quiver.spi.Block;
import dev.quiver.spi.Hint;
import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolProvider;
import dev.quiver.spi.PoolSettings;
import dev.quiver.tracing.internal.PoolMXBean;
import dev.quiver.tracing.micrometer.PoolMetrics;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Measurement;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MetricsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"Arena", "Netty"})
    void jmxShowsThePoolUntilItCloses(String name) throws JMException {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        ObjectName bean = new ObjectName("dev.quiver:type=Pool,id=1");
        try (QuiverAllocator root = traced(name, "jmx,leaks", folder).build();
                ArrowBuf buffer = root.buffer(MIB)) {
            assertThat(server.getAttribute(bean, "Allocator")).isEqualTo(name);
            assertThat(server.getAttribute(bean, "LiveBytes")).isEqualTo(buffer.capacity());
            assertThat(server.getAttribute(bean, "HeldBytes"))
                    .isEqualTo(Math.max(MIB, root.statistics().heldBytes()));
            assertThat((String) server.invoke(bean, "leakReport", null, null)).contains("MetricsTest.java");
        }
        assertThat(server.isRegistered(bean)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Netty", "Unsafe"})
    void underArrowsOwnManagersTheBytesAreArrowsCount(String name) {
        try (QuiverAllocator root = Quiver.builder().allocator(name).build();
                ArrowBuf buffer = root.buffer(MIB)) {
            root.buffer(2 * MIB).close();
            assertThat(root.statistics()).isEqualTo(new PoolStatistics(buffer.capacity(), MIB, 3 * MIB, 0, 0, 0, 0));
        }
    }

    /** A user's pool that keeps no figures. */
    public static final class Silent implements PoolProvider {
        @Override
        public String name() {
            return "Silent";
        }

        @Override
        public Pool create(PoolSettings settings) {
            return new ForwardingPool(new MmapProvider().create(settings)) {
                @Override
                protected Block obtain(long bytes, Hint hint) {
                    return forward(bytes, hint);
                }

                @Override
                public PoolStatistics quickStatistics() {
                    return PoolStatistics.NONE;
                }
            };
        }
    }

    @Test
    void aPoolThatKeepsNoFiguresIsCounted() throws JMException {
        try (QuiverAllocator root = traced("Silent", "jmx", folder).build();
                ArrowBuf buffer = root.buffer(MIB)) {
            root.buffer(2 * MIB).close();

            assertThat(ManagementFactory.getPlatformMBeanServer()
                            .getAttributes(
                                    new ObjectName("dev.quiver:type=Pool,id=1"),
                                    new String[] {"LiveBytes", "PeakBytes", "Allocations"})
                            .asList())
                    .map(Attribute::getValue)
                    .containsExactly(buffer.capacity(), 3L * MIB, 2L);
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void manyScrapesWalkThePageTablesOnce() throws Exception {
        MeterRegistry registry = new SimpleMeterRegistry();
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        ObjectName bean = new ObjectName("dev.quiver:type=Pool,id=1");
        String[] attributes = Stream.of(PoolMXBean.class.getMethods())
                .map(Method::getName)
                .filter(name -> name.startsWith("get"))
                .map(name -> name.substring("get".length()))
                .toArray(String[]::new);
        Path file = folder.resolve("reads.jfr");
        try (QuiverAllocator root = traced("Arena:fill=zero", "jmx", folder).build();
                ArrowBuf buffer = root.buffer(MIB);
                Recording recording = new Recording()) {
            new PoolMetrics(root).bindTo(registry);
            recording.enable("jdk.FileRead").withoutThreshold();
            recording.start();
            for (int scrape = 0; scrape < 10; scrape++) {
                registry.forEachMeter(meter -> meter.measure().forEach(Measurement::getValue));
                assertThat(server.getAttributes(bean, attributes)).hasSize(attributes.length);
            }
            recording.dump(file);
            assertThat(registry.get("quiver.pool.live").gauge().value()).isEqualTo((double) buffer.capacity());
        }
        assertThat(RecordingFile.readAllEvents(file))
                .filteredOn(event -> event.hasField("endOfFile") && event.getBoolean("endOfFile"))
                .filteredOn(event -> "/proc/self/smaps".equals(event.getString("path")))
                .as("one walk for Micrometer and one for JMX")
                .hasSize(2);
    }

    @Test
    void twoPoolsGetTwoBeansAndAnUntracedOneNone() throws JMException {
        List<QuiverAllocator> roots = Stream.of("jmx", "none", "jmx")
                .map(modes -> traced("Arena", modes, folder).build())
                .toList();
        assertThat(ManagementFactory.getPlatformMBeanServer().queryNames(new ObjectName("dev.quiver:*"), null))
                .hasSize(2);
        roots.forEach(QuiverAllocator::close);
    }

    @Test
    void aFlightRecordingGetsThePoolsLastFigures() throws IOException {
        Path file = folder.resolve("pool.jfr");
        try (Recording recording = new Recording()) {
            recording.start();
            try (BufferAllocator root = traced("Mmap", "jfr", folder).build()) {
                root.buffer(MIB).close();
            }
            recording.dump(file);
        }
        assertThat(RecordingFile.readAllEvents(file))
                .filteredOn(event -> event.getEventType().getName().equals("dev.quiver.PoolStatistics"))
                .anySatisfy(event -> {
                    assertThat(event.getString("allocator")).isEqualTo("Mmap");
                    assertThat(event.getLong("peakBytes")).isEqualTo(MIB);
                    assertThat(event.getLong("allocations")).isEqualTo(1);
                });
    }

    @ParameterizedTest
    @CsvSource({"Arena,1", "Unsafe,0"})
    void micrometerReadsCurrentFigures(String name, double allocations) {
        MeterRegistry registry = new SimpleMeterRegistry();
        try (BufferAllocator root = Quiver.builder().allocator(name).build()) {
            new PoolMetrics(root, "pool", "reads").bindTo(registry);
            Gauge live = registry.get("quiver.pool.live").tag("pool", "reads").gauge();
            ArrowBuf buffer = root.buffer(MIB);
            assertThat(live.value()).isEqualTo(MIB);
            buffer.close();
            assertThat(live.value()).isZero();
            assertThat(registry.get("quiver.pool.allocations").functionCounter().count())
                    .isEqualTo(allocations);
        }
    }

    @ParameterizedTest
    @CsvSource({"Arena:limit=8m, 64", "Arena, 8", "Unsafe, 8"})
    void allThreeShowTheLimitRefusalsAndOpenChildren(String allocator, long arrowsMib) throws Exception {
        MeterRegistry registry = new SimpleMeterRegistry();
        Path file = folder.resolve("limits.jfr");
        List<Long> due = List.of(8L * MIB, 1L, 2L);
        try (Recording recording = new Recording();
                BufferAllocator root = traced(allocator, "jmx,jfr", folder)
                        .maxAllocation(arrowsMib * MIB)
                        .build();
                BufferAllocator child = root.newChildAllocator("child", 0, Long.MAX_VALUE);
                BufferAllocator grandchild = child.newChildAllocator("grandchild", 0, Long.MAX_VALUE)) {
            new PoolMetrics(root).bindTo(registry);
            recording.start();
            assertThatThrownBy(() -> grandchild.buffer(16 * MIB)).isInstanceOf(OutOfMemoryException.class);
            recording.stop();
            recording.dump(file);

            assertThat(Stream.of("limit", "refusals", "children").map(name -> (long) registry.get("quiver.pool." + name)
                            .meter()
                            .measure()
                            .iterator()
                            .next()
                            .getValue()))
                    .isEqualTo(due);
            assertThat(ManagementFactory.getPlatformMBeanServer()
                            .getAttributes(
                                    new ObjectName("dev.quiver:type=Pool,id=1"),
                                    new String[] {"LimitBytes", "Refusals", "OpenChildAllocators"})
                            .asList()
                            .stream()
                            .map(Attribute::getValue))
                    .isEqualTo(due);
        }
        assertThat(RecordingFile.readAllEvents(file))
                .filteredOn(event -> event.hasField("refusals"))
                .map(event -> Stream.of("limitBytes", "refusals", "openChildAllocators")
                        .map(event::getLong)
                        .toList())
                .contains(due);
        try (RecordingFile events = new RecordingFile(file)) {
            assertThat(events.readEventTypes())
                    .filteredOn(type -> type.getName().equals("dev.quiver.PoolStatistics"))
                    .hasSize(1);
        }
    }

    @Test
    void micrometerCountsArrowsRefusalsOnAPlainRoot() {
        MeterRegistry registry = new SimpleMeterRegistry();
        try (BufferAllocator root = new RootAllocator(MIB);
                BufferAllocator child = root.newChildAllocator("child", 0, 8)) {
            new PoolMetrics(root).bindTo(registry);
            assertThatThrownBy(() -> child.buffer(64)).isInstanceOf(OutOfMemoryException.class);

            assertThat(registry.get("quiver.pool.refusals").functionCounter().count())
                    .isEqualTo(1);
        }
    }
}
