package dev.quiver.spi;

/**
 * Names an allocator and makes its pools. List the class in {@code META-INF/services/dev.quiver.spi.PoolProvider}.
 */
public interface PoolProvider {
    /** What users type, in any letter case. Letters and digits. */
    String name();

    /** Makes a pool that shares nothing with any other. Quiver applies {@code fill} and {@code rounding} itself. */
    Pool create(PoolSettings settings);
}
