package dev.quiver.agent;

import java.lang.instrument.Instrumentation;
import java.nio.Buffer;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Does what {@code --add-opens} would, so that the user needs no flag. */
final class Access {
    /** They hold the switch behind {@code --enable-native-access}, and the flags that the user gave. */
    private static final List<String> JDK_SECRETS = List.of("jdk.internal.access", "jdk.internal.misc");

    private final Instrumentation instrumentation;

    Access(Instrumentation instrumentation) {
        this.instrumentation = instrumentation;
    }

    void openNio(Module to) {
        open(Buffer.class, to);
    }

    void open(Class<?> member, Module to) {
        open(member.getModule(), member.getPackageName(), to);
    }

    /** Only for a module that holds none of the program's classes. */
    void openJdkSecrets(Module to) {
        for (String packageName : JDK_SECRETS) {
            open(Object.class.getModule(), packageName, to);
        }
    }

    private void open(Module from, String packageName, Module to) {
        if (!from.isOpen(packageName, to)) {
            instrumentation.redefineModule(
                    from, Set.of(), Map.of(), Map.of(packageName, Set.of(to)), Set.of(), Map.of());
        }
    }
}
