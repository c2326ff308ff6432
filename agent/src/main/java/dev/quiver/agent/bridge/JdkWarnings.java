package dev.quiver.agent.bridge;

import java.lang.reflect.Field;

/** Does what flags would about the warnings that newer JDKs print on the pool's first use of JNA and of Unsafe. */
final class JdkWarnings {
    private static final int FIRST_WARNING_JDK = 24;

    private JdkWarnings() {}

    /**
     * The JDK has no public way to do either, and has one switch for all code outside named modules. So a user who has
     * set a policy keeps it, also one who has only listed the modules that may use native code.
     */
    static void forestall() {
        if (Runtime.version().feature() < FIRST_WARNING_JDK) {
            return;
        }
        try {
            if (!wasGiven("jdk.module.illegal.native.access") && !wasGiven("jdk.module.enable.native.access.0")) {
                Object secrets = Class.forName("jdk.internal.access.SharedSecrets")
                        .getMethod("getJavaLangAccess")
                        .invoke(null);
                Class.forName("jdk.internal.access.JavaLangAccess")
                        .getMethod("addEnableNativeAccessToAllUnnamed")
                        .invoke(secrets);
            }
            if (!wasGiven("sun.misc.unsafe.memory.access")) {
                Field warned = Class.forName("sun.misc.Unsafe").getDeclaredField("memoryAccessWarned");
                warned.setAccessible(true);
                warned.setBoolean(null, true);
            }
        } catch (ReflectiveOperationException e) {
            // The JDK then prints its own warning, which names the flag.
        }
    }

    /** Asks the JDK's copy from its start, because it removes some of these from the system properties. */
    private static boolean wasGiven(String property) throws ReflectiveOperationException {
        return Class.forName("jdk.internal.misc.VM")
                        .getMethod("getSavedProperty", String.class)
                        .invoke(null, property)
                != null;
    }
}
