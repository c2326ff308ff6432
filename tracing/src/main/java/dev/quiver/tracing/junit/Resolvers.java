package dev.quiver.tracing.junit;

import dev.quiver.internal.arrow.Members;
import java.util.List;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** JUnit fails a test whose parameter two extensions would supply, and has no public way for one to ask about the others. */
final class Resolvers {
    private Resolvers() {}

    /** Of several {@code LeakCheck}s the innermost supplies. Before JUnit 5.9 this is false, and JUnit names any clash. */
    static boolean anotherSupports(LeakCheck own, ParameterContext parameter, ExtensionContext context) {
        List<?> all = all(context);
        return all.stream()
                .map(ParameterResolver.class::cast)
                .anyMatch(other -> other instanceof LeakCheck
                        ? all.indexOf(other) > all.indexOf(own)
                        : other.supportsParameter(parameter, context));
    }

    private static List<?> all(ExtensionContext context) {
        try {
            Object invoker = context.getExecutableInvoker();
            Object registry = Members.read(Members.field(invoker.getClass(), "extensionRegistry"), invoker);
            return (List<?>) registry.getClass()
                    .getMethod("getExtensions", Class.class)
                    .invoke(registry, ParameterResolver.class);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            return List.of();
        }
    }
}
