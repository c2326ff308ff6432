package dev.quiver.pools;

import static dev.quiver.testkit.Guarantee.RETURNS_MEMORY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.Quiver;
import dev.quiver.testkit.AllocatorConformance;
import dev.quiver.testkit.Guarantee;
import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class ConformanceTest {
    private static final Set<Guarantee> ALL = EnumSet.allOf(Guarantee.class);
    private static final Set<Guarantee> OF_NETTY = EnumSet.complementOf(EnumSet.of(RETURNS_MEMORY));

    @Test
    void theseAreAllTheAllocators() {
        assertThat(Quiver.allocators())
                .containsExactly("Netty", "Unsafe", "NettyPooled", "NettyAdaptive", "Direct", "Mmap", "Arena", "Guard");
    }

    @Nested
    class Netty extends Suite {
        Netty() {
            super("Netty", Set.of());
        }
    }

    @Nested
    class Unsafe extends Suite {
        Unsafe() {
            super("Unsafe", Set.of());
        }
    }

    @Nested
    class NettyPooled extends Suite {
        NettyPooled() {
            super("NettyPooled", OF_NETTY);
        }
    }

    @Nested
    class NettyAdaptive extends Suite {
        NettyAdaptive() {
            super("NettyAdaptive", OF_NETTY);
        }
    }

    @Nested
    class Direct extends Suite {
        Direct() {
            super("Direct", ALL);
        }
    }

    @Nested
    class Mmap extends Suite {
        Mmap() {
            super("Mmap", ALL);
        }
    }

    @Nested
    class Arena extends Suite {
        Arena() {
            super("Arena", ALL);
        }
    }

    @Nested
    class ArenaUntouchedInSmallPages extends Suite {
        ArenaUntouchedInSmallPages() {
            super("Arena:pages=small:pretouch=false", ALL);
        }
    }

    @Nested
    class Guard extends Suite {
        Guard() {
            super("Guard", ALL);
        }
    }

    abstract static class Suite extends AllocatorConformance {
        private final String allocator;
        private final Set<Guarantee> guarantees;

        Suite(String allocator, Set<Guarantee> guarantees) {
            this.allocator = allocator;
            this.guarantees = guarantees;
        }

        @Override
        protected String allocator() {
            return allocator;
        }

        @Override
        protected Set<Guarantee> guarantees() {
            return guarantees;
        }
    }
}
