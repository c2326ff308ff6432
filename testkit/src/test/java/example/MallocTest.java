package example;

import dev.quiver.testkit.AllocatorConformance;
import dev.quiver.testkit.Guarantee;
import java.util.Set;

class MallocTest extends AllocatorConformance {
    @Override
    protected String allocator() {
        return "Malloc";
    }

    @Override
    protected Set<Guarantee> guarantees() {
        return Set.of(Guarantee.ALIGNED, Guarantee.FILL);
    }
}
