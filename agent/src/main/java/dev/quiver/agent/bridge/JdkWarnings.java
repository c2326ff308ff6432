package dev.quiver.agent.bridge;

import java.lang.reflect.Field;

/** Does what flags would about the warnings that newer JDKs print on the pool's first use of JNA and of Unsafe. */
final class JdkWarnings {
    private static final int FIRST_WARNING_JDK = 24;

    private JdkWarnings() {}

    /** The JDK has no public way to do either. A user who has set a policy keeps it. */
    static void forestall() {
        if (Runtime.version().feature() < FIRST_WARNING_JDK) {
            return;
        }
        try {
            if (System.getProperty("jdk.module.illegal.native.access") == null) {
                Object secrets = Class.forName("jdk.internal.access.SharedSecrets")
                        .getMethod("getJavaLangAccess")
                        .invoke(null);
                Class.forName("jdk.internal.access.JavaLangAccess")
                        .getMethod("addEnableNativeAccessToAllUnnamed")
                        .invoke(secrets);
            }
            if (System.getProperty("sun.misc.unsafe.memory.access") == null) {
                Field warned = Class.forName("sun.misc.Unsafe").getDeclaredField("memoryAccessWarned");
                warned.setAccessible(true);
                warned.setBoolean(null, true);
            }
        } catch (ReflectiveOperationException e) {
            // The JDK then prints its own warning, which names the flag.
        }
    }
}
