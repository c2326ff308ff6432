package dev.quiver.agent;

import java.util.EnumSet;
import java.util.Set;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.InstructionAdapter;

/** Inserts calls of {@link FastHook}s into one Arrow class. Each is made once for a channel, call, batch or buffer. */
final class FastPatch extends ClassVisitor {
    private static final Type OBJECT = InstructionAdapter.OBJECT_TYPE;

    private final Type site;
    private final Set<FastHook> wanted;
    private final Set<FastHook> placed = EnumSet.noneOf(FastHook.class);

    FastPatch(ClassVisitor next, String site, Set<FastHook> wanted) {
        super(Opcodes.ASM9, next);
        this.site = Type.getObjectType(site);
        this.wanted = wanted;
    }

    boolean placedAll() {
        return placed.containsAll(wanted);
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
        return new Method(super.visitMethod(access, name, descriptor, signature, thrown), name, descriptor);
    }

    private boolean place(FastHook hook, boolean here) {
        if (here && wanted.contains(hook)) {
            placed.add(hook);
            return true;
        }
        return false;
    }

    private final class Method extends MethodVisitor {
        private final InstructionAdapter code;
        private final String name;
        private final String descriptor;

        Method(MethodVisitor method, String name, String descriptor) {
            super(Opcodes.ASM9, method);
            this.code = new InstructionAdapter(method);
            this.name = name;
            this.descriptor = descriptor;
        }

        @Override
        public void visitCode() {
            super.visitCode();
            replaceWork(FastHook.COMPRESS, "doCompress");
            replaceWork(FastHook.DECOMPRESS, "doDecompress");
            swapArgument(FastHook.READ_CHANNEL, "(Ljava/nio/channels/ReadableByteChannel;)V");
            swapArgument(FastHook.WRITE_CHANNEL, "(Ljava/nio/channels/WritableByteChannel;)V");
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String called, String type, boolean ofInterface) {
            super.visitMethodInsn(opcode, owner, called, type, ofInterface);
            swapResult(FastHook.LOADERS_CODEC, called.equals("createCodec"), type);
            boolean begins = called.equals("forAddress");
            swapResult(FastHook.SERVER, begins && owner.endsWith("/NettyServerBuilder"), type);
            swapResult(FastHook.CLIENT, begins && owner.endsWith("/NettyChannelBuilder"), type);
        }

        @Override
        public void visitInsn(int opcode) {
            swapResult(FastHook.MARSHALLER, opcode == Opcodes.ARETURN && name.equals("createMarshaller"), descriptor);
            super.visitInsn(opcode);
        }

        @Override
        public void visitTypeInsn(int opcode, String type) {
            super.visitTypeInsn(opcode, type);
            // After the instruction, since a stack frame names the new object by where it was made.
            if (place(FastHook.SLOW_LZ4, opcode == Opcodes.NEW && type.contains("/FramedLZ4Compressor"))) {
                code.aconst(name);
                call(FastHook.SLOW_LZ4);
                code.pop();
            }
        }

        /** {@code if ((result = hook(new Object[] {allocator, buffer})) != null) return result;} */
        private void replaceWork(FastHook hook, String method) {
            if (place(
                    hook, name.equals(method) && descriptor.matches("\\(L.*/BufferAllocator;(L.*/ArrowBuf;)\\)\\1"))) {
                HookCode.pair(code, () -> code.load(1, OBJECT), () -> code.load(2, OBJECT));
                call(hook);
                HookCode.returnUnlessNull(code, Type.getReturnType(descriptor));
            }
        }

        private void swapArgument(FastHook hook, String constructor) {
            if (place(hook, name.equals("<init>") && descriptor.equals(constructor))) {
                code.load(1, OBJECT);
                call(hook);
                code.checkcast(Type.getArgumentTypes(descriptor)[0]);
                code.store(1, OBJECT);
            }
        }

        private void swapResult(FastHook hook, boolean here, String ofMethod) {
            if (place(hook, here)) {
                call(hook);
                code.checkcast(Type.getReturnType(ofMethod));
            }
        }

        private void call(FastHook hook) {
            HookCode.call(code, hook, site);
        }
    }
}
