package dev.quiver.tracing;

import static dev.quiver.tracing.Fixtures.MIB;
import static dev.quiver.tracing.Fixtures.traced;
import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.Quiver;
import dev.quiver.QuiverAllocator;
import dev.quiver.tracing.micrometer.PoolMetrics;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.junit.jupiter.api.Test;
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
}
