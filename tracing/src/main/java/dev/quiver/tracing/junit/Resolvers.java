package dev.quiver.tracing.junit;

import dev.quiver.internal.arrow.Members;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.ReflectionSupport;

/** JUnit fails a test whose parameter two extensions would supply, and has no public way for one to ask about the others. */
final class Resolvers {
    private Resolvers() {}

    /** Of several {@code LeakCheck}s the innermost supplies. */
    static boolean anotherSupports(LeakCheck own, ParameterContext parameter, ExtensionContext context) {
        List<?> known = registered(context);
        return isFirstOfASource(parameter)
                || known.stream()
                        .anyMatch(other -> other instanceof LeakCheck
                                && known.indexOf(other) > known.indexOf(own)
                                && known.contains(own))
                || Stream.concat(known.stream(), declared(parameter, context))
                        .filter(other -> !(other instanceof LeakCheck))
                        .anyMatch(other -> ((ParameterResolver) other).supportsParameter(parameter, context));
    }

    private static boolean isFirstOfASource(ParameterContext parameter) {
        return parameter.getIndex() == 0
                && Stream.of(parameter.getDeclaringExecutable().getAnnotations())
                        .anyMatch(annotation ->
                                annotation.annotationType().getSimpleName().equals("ParameterizedTest"));
    }

    /** An older JUnit's registry lacks a method's own, or cannot be reached. */
    private static Stream<?> declared(ParameterContext parameter, ExtensionContext context) {
        return Stream.of(context.getRequiredTestClass(), parameter.getDeclaringExecutable(), parameter.getParameter())
                .flatMap(element -> AnnotationSupport.findRepeatableAnnotations(element, ExtendWith.class).stream())
                .flatMap(extensions -> Stream.of(extensions.value()))
                .filter(ParameterResolver.class::isAssignableFrom)
                .map(ReflectionSupport::newInstance);
    }

    private static List<?> registered(ExtensionContext context) {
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
