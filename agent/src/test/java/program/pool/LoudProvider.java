package program.pool;

import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolProvider;
import dev.quiver.spi.PoolSettings;
import java.util.ServiceLoader;
import java.util.Set;

/** A user's own allocator: Mmap, with a word on stdout. */
public final class LoudProvider implements PoolProvider {
    @Override
    public String name() {
        return "Loud";
    }

    @Override
    public Set<String> settings() {
        return Set.of("loud.word", "loud.size");
    }

    @Override
    public void check(PoolSettings settings) {
        settings.bytes("loud.size", 0);
    }

    @Override
    public Pool create(PoolSettings settings) {
        System.out.println(settings.text("loud.word").orElse("loud") + " pool made, " + settings.bytes("loud.size", 1));
        return ServiceLoader.load(PoolProvider.class, PoolProvider.class.getClassLoader()).stream()
                .map(ServiceLoader.Provider::get)
                .filter(provider -> provider.name().equals("Mmap"))
                .findFirst()
                .orElseThrow()
                .create(settings);
    }
}
