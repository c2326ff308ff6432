package program.pool;

import dev.quiver.spi.Pool;
import dev.quiver.spi.PoolProvider;
import dev.quiver.spi.PoolSettings;
import java.util.ServiceLoader;

/** A user's own allocator: Mmap, with a word on stdout. */
public final class LoudProvider implements PoolProvider {
    @Override
    public String name() {
        return "Loud";
    }

    @Override
    public Pool create(PoolSettings settings) {
        System.out.println("loud pool made");
        return ServiceLoader.load(PoolProvider.class, PoolProvider.class.getClassLoader()).stream()
                .map(ServiceLoader.Provider::get)
                .filter(provider -> provider.name().equals("Mmap"))
                .findFirst()
                .orElseThrow()
                .create(settings);
    }
}
