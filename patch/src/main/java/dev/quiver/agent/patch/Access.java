package dev.quiver.agent.patch;

import java.lang.instrument.Instrumentation;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Does what {@code --add-opens} would, so that the user needs no flag. */
public final class Access {
    static final String SECRETS = "jdk.internal.access";

    private Access() {}

    public static void open(Instrumentation instrumentation, Module from, String packageName, Module to) {
        if (!from.isOpen(packageName, to)) {
            instrumentation.redefineModule(
                    from, Set.of(), Map.of(), Map.of(packageName, Set.of(to)), Set.of(), Map.of());
        }
    }

    /** Calls a method of the JDK's {@code JavaLangAccess}, whose package must be open to this module. */
    public static void callJavaLang(String method, Class<?>[] types, @Nullable Object... arguments)
            throws ReflectiveOperationException {
        Object access = Class.forName(SECRETS + ".SharedSecrets")
                .getMethod("getJavaLangAccess")
                .invoke(null);
        Class.forName(SECRETS + ".JavaLangAccess").getMethod(method, types).invoke(access, arguments);
    }
}
