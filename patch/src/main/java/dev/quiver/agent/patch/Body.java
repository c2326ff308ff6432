package dev.quiver.agent.patch;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * A hash of what a site's methods do: the members that they use, their arithmetic and their handlers, in order. It leaves
 * out what relocation, coverage probes and a compiler's way with strings would change.
 */
final class Body extends MethodVisitor {
    private final StringBuilder text = new StringBuilder();

    private Body() {
        super(Opcodes.ASM9);
    }

    static String of(ClassReader type, Site site) {
        Body body = new Body();
        ClassVisitor methods = new ClassVisitor(Opcodes.ASM9) {
            @Override
            public @Nullable MethodVisitor visitMethod(
                    int access, String name, String type, String generic, String[] e) {
                return site.isIn(name, type) ? body : null;
            }
        };
        type.accept(methods, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
        return HexFormat.of().toHexDigits(body.text.toString().hashCode());
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String called, String type, boolean ofInterface) {
        if (!owner.equals("java/lang/StringBuilder")) {
            use(called);
        }
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String field, String type) {
        use(field);
    }

    @Override
    public void visitInsn(int opcode) {
        if (opcode >= Opcodes.IADD && opcode <= Opcodes.LXOR) {
            text.append(opcode);
        }
    }

    @Override
    public void visitTryCatchBlock(Label start, Label end, Label handler, String type) {
        use("catch");
    }

    private void use(String member) {
        if (member.indexOf('$') < 0) {
            text.append(member).append(' ');
        }
    }
}
