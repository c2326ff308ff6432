package dev.quiver.tracing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.tracing.junit.LeakCheck;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

class LeakCheckInSpringTest {
    @Configuration
    static class Beans {
        @Bean
        BufferAllocator allocator() {
            return new RootAllocator();
        }
    }

    @SpringJUnitConfig(Beans.class)
    static class Unchecked {
        @Test
        void startsTheContext(@Autowired BufferAllocator allocator) {
            assertThat(allocator.getAllocatedMemory()).isZero();
        }
    }

    @SpringJUnitConfig(Beans.class)
    @ExtendWith(LeakCheck.class)
    static class Checked {
        static ArrowBuf leaked;

        @Test
        void leaks(@Autowired BufferAllocator allocator) {
            leaked = allocator.buffer(64);
        }

        @Test
        void closes(@Autowired BufferAllocator allocator) {
            allocator.buffer(64).close();
        }
    }

    @Test
    void anAllocatorOfACachedContextIsSeen() {
        assertThat(run(Unchecked.class).succeeded().count()).isEqualTo(1);
        Events events = run(Checked.class);
        Checked.leaked.close();

        assertThat(events.succeeded().count()).isEqualTo(1);
        assertThat(events.failed().list()).singleElement().asString().contains("leaked 64 bytes", "Checked.leaks(");
    }

    private static Events run(Class<?> sample) {
        return EngineTestKit.engine("junit-jupiter")
                .selectors(DiscoverySelectors.selectClass(sample))
                .execute()
                .testEvents();
    }
}
