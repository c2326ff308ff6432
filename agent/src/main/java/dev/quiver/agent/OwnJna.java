package dev.quiver.agent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;

/**
 * Keeps the agent's JNA apart from the program's, with which it would share system properties. Those that say where
 * JNA's native library is belong to the program's version, and a library file loads in only one class loader. Ours has
 * them under {@value #PREFIX}. {@code jna.tmpdir} describes the machine, and stays shared.
 */
final class OwnJna {
    static final String PACKAGE = "com.sun.jna.";

    private static final String PREFIX = "dev.quiver.";

    private OwnJna() {}

    static byte[] isolate(String className, byte[] classFile) {
        List<String> properties = propertiesOf(className);
        if (properties.isEmpty()) {
            return classFile;
        }
        String text = new String(classFile, ISO_8859_1);
        for (String property : properties) {
            text = text.replace(constant(property), constant(PREFIX.concat(property)));
        }
        // Unless this one is set, JNA runs ldconfig and sets it. The core needs no search path, so any other will do.
        return text.replace(constant("jna.platform.library.path"), constant("java.library.path"))
                .getBytes(ISO_8859_1);
    }

    private static List<String> propertiesOf(String className) {
        return switch (className) {
            case PACKAGE + "Native" ->
                List.of(
                        "jna.boot.library.path",
                        "jna.boot.library.name",
                        "jna.nosys",
                        "jna.noclasspath",
                        "jna.nounpack",
                        "jna.protected",
                        "jna.loaded",
                        "jnidispatch.path");
            case PACKAGE + "NativeLibrary" -> List.of("jna.library.path");
            case PACKAGE + "Platform" -> List.of("jna.prefix");
            default -> List.of();
        };
    }

    /**
     * A short ASCII string as a constant pool holds it: tag, length and text. Nothing in a class file points at a byte
     * offset, so one can take another's place, far sooner than ASM would rewrite these large classes.
     */
    private static String constant(String text) {
        return new String(new char[] {1, 0, (char) text.length()}).concat(text);
    }
}
