package dev.quiver.agent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import org.jspecify.annotations.Nullable;

/** Recognizes Arrow's classes as they load, by simple name and content, since a program may have relocated them. */
final class ArrowTransformer implements ClassFileTransformer {
    private static final String NETTY_PLATFORM = "/util/internal/PlatformDependent0";

    /** From this JDK on, Netty 4.2 avoids Unsafe unless told otherwise, and Arrow's Netty manager then fails. */
    private static final int NETTY_AVOIDS_UNSAFE_JDK = 25;

    private final Access access;
    private final Preflight preflight;
    private final FastPaths fastPaths;

    ArrowTransformer(Access access, Preflight preflight, FastPaths fastPaths) {
        this.fastPaths = fastPaths;
        this.preflight = preflight;
        this.access = access;
    }

    @Override
    public byte @Nullable [] transform(
            Module module,
            @Nullable ClassLoader loader,
            @Nullable String name,
            @Nullable Class<?> redefined,
            @Nullable ProtectionDomain domain,
            byte[] bytes) {
        if (name == null) {
            return null;
        }
        if (name.endsWith("/DefaultAllocationManagerOption")) {
            return Patch.apply(name, bytes, Hook.DEFAULT_FACTORY);
        }
        // Before Arrow 0.14, the ledger was an inner class.
        if ((name.endsWith("/BufferLedger") || name.endsWith("$BufferLedger")) && mentions(bytes, "/ArrowBuf")) {
            return preflight.isGuarding()
                    ? Patch.apply(name, bytes, Hook.FIRST_BUFFER, Hook.ASSOCIATING, Hook.RETAINING, Hook.RELEASING)
                    : Patch.apply(name, bytes, Hook.FIRST_BUFFER);
        }
        if (name.endsWith("/memory/ArrowBuf") && preflight.isGuarding()) {
            return Patch.apply(name, bytes, Hook.REFUSING_USE);
        }
        if (name.endsWith("/memory/ForeignAllocationManager") && preflight.isTracing()) {
            return Patch.apply(name, bytes, Hook.FOREIGN_CLOSED);
        }
        if (name.endsWith("/BaseAllocator") && mentions(bytes, "/ArrowBuf")) {
            preflight.arrowIsComing();
            if (preflight.isTracing()) {
                return Patch.apply(name, bytes, Hook.ALLOCATOR_CREATED, Hook.ALLOCATOR_CLOSING, Hook.FOREIGN_OPENED);
            }
            return Agent.running().summary.wantsRoots() ? Patch.apply(name, bytes, Hook.ALLOCATOR_CREATED) : null;
        }
        if (name.endsWith("/rounding/DefaultRoundingPolicy") && preflight.roundsExactly()) {
            return Patch.apply(name, bytes);
        }
        if (name.endsWith("/util/MemoryUtil") && mentions(bytes, "getByteBufferAddress")) {
            access.openNio(module);
        } else if (name.endsWith(NETTY_PLATFORM) && loader != null) {
            prepareNetty(name.substring(0, name.length() - NETTY_PLATFORM.length()), module, loader);
        }
        return fastPaths.transform(name, bytes);
    }

    /** Netty often starts before Arrow does. Only a Netty that holds Arrow's additions is any of our business. */
    private void prepareNetty(String root, Module module, ClassLoader loader) {
        if (loader.getResource(root + "/buffer/PooledByteBufAllocatorL.class") != null) {
            access.openNio(module);
            if (Runtime.version().feature() >= NETTY_AVOIDS_UNSAFE_JDK) {
                // Relocating Netty renames its properties too.
                System.getProperties().putIfAbsent(root.replace('/', '.') + ".noUnsafe", "false");
            }
        }
    }

    static boolean mentions(byte[] classFile, String text) {
        return new String(classFile, ISO_8859_1).contains(text);
    }
}
