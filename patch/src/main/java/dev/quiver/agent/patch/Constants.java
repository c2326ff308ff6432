package dev.quiver.agent.patch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

/** Edits the texts of a class file. Nothing in one points at a byte offset, so this is safe, and far quicker than ASM. */
public final class Constants {
    private Constants() {}

    public static byte[] replace(byte[] classFile, String text, String replacement) {
        return new String(classFile, ISO_8859_1)
                .replace(entry(text), entry(replacement))
                .getBytes(ISO_8859_1);
    }

    /** As the constant pool holds it: tag, length and bytes. */
    private static String entry(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return new String(new char[] {1, (char) (bytes.length >> Byte.SIZE), (char) (bytes.length & 0xFF)})
                .concat(new String(bytes, ISO_8859_1));
    }
}
