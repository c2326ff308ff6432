package dev.quiver.agent.patch;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.security.ProtectionDomain;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Type;

/** Defines the {@link Gate}s. It opens the JDK's internals to its own module, which must hold none of the program's classes. */
public final class Gates {
    private static final Class<?>[] OF_DEFINE_CLASS = {
        ClassLoader.class, String.class, byte[].class, ProtectionDomain.class, String.class
    };

    private final Instrumentation instrumentation;

    private final byte[] template;

    public Gates(Instrumentation instrumentation) throws IOException {
        this.instrumentation = instrumentation;
        Access.open(instrumentation, Object.class.getModule(), Access.SECRETS, Gates.class.getModule());
        try (InputStream in = requireNonNull(Gate.class.getResourceAsStream("Gate.class"))) {
            template = in.readAllBytes();
        }
    }

    /** Of the patched class, in the same form: with dots, or with slashes. */
    static String name(String patched, Site site) {
        return patched + "$Quiver_" + site.name();
    }

    /** Makes the site's gate unless an earlier patch has. With a null handler it lets everything pass. */
    public void set(
            @Nullable ClassLoader loader,
            @Nullable ProtectionDomain domain,
            String patched,
            Site site,
            @Nullable BinaryOperator<@Nullable Object> handler)
            throws ReflectiveOperationException {
        String name = name(patched, site);
        try {
            byte[] renamed = Constants.replace(template, Type.getInternalName(Gate.class), name.replace('.', '/'));
            Access.callJavaLang("defineClass", OF_DEFINE_CLASS, loader, name, renamed, domain, null);
        } catch (InvocationTargetException e) {
            // If it is not there already, the next line throws.
        }
        Class<?> gate = Class.forName(name, true, loader);
        Access.open(instrumentation, gate.getModule(), gate.getPackageName(), Gates.class.getModule());
        gate.getField("handler").set(null, handler);
    }
}
