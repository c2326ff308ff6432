package dev.quiver.agent.attach;

import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.invoke.MethodHandles;
import java.security.ProtectionDomain;
import java.util.Objects;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.SimpleRemapper;

/** Has one copy of {@code BaseAllocator} pass each new buffer through a {@link Gate}, until this is closed. */
final class GatePatch implements ClassFileTransformer, AutoCloseable {
    private final Instrumentation instrumentation;
    private final Class<?> allocator;
    private final Class<?> gate;
    private volatile boolean placed;

    GatePatch(Instrumentation instrumentation, Class<?> allocator) throws IOException, ReflectiveOperationException {
        this.instrumentation = instrumentation;
        this.allocator = allocator;
        gate = gate();
    }

    /** Says whether the allocator has the method that is patched. */
    boolean apply(ObjLongConsumer<Object> watcher) throws ReflectiveOperationException, UnmodifiableClassException {
        gate.getField("watcher").set(null, watcher);
        instrumentation.addTransformer(this, true);
        instrumentation.retransformClasses(allocator);
        return placed;
    }

    @Override
    public void close() throws ReflectiveOperationException, UnmodifiableClassException {
        gate.getField("watcher").set(null, null);
        if (instrumentation.removeTransformer(this)) {
            instrumentation.retransformClasses(allocator);
        }
    }

    @Override
    public byte @Nullable [] transform(
            @Nullable ClassLoader loader,
            @Nullable String name,
            @Nullable Class<?> redefined,
            @Nullable ProtectionDomain domain,
            byte[] bytes) {
        if (redefined != allocator) {
            return null;
        }
        ClassReader reader = new ClassReader(bytes);
        ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
        reader.accept(new Patch(writer), 0);
        return writer.toByteArray();
    }

    private Class<?> gate() throws IOException, IllegalAccessException {
        String name = allocator.getPackageName() + ".QuiverAttachGate";
        for (Class<?> loaded : instrumentation.getInitiatedClasses(allocator.getClassLoader())) {
            if (loaded.getName().equals(name) && loaded.getClassLoader() == allocator.getClassLoader()) {
                return loaded;
            }
        }
        ClassWriter writer = new ClassWriter(0);
        try (InputStream in = Objects.requireNonNull(Gate.class.getResourceAsStream("Gate.class"))) {
            SimpleRemapper rename =
                    new SimpleRemapper(Opcodes.ASM9, Type.getInternalName(Gate.class), name.replace('.', '/'));
            new ClassReader(in).accept(new ClassRemapper(writer, rename), 0);
        }
        Peek.open(instrumentation, allocator.getModule(), allocator.getPackageName());
        return MethodHandles.privateLookupIn(allocator, MethodHandles.lookup()).defineClass(writer.toByteArray());
    }

    private final class Patch extends ClassVisitor {
        Patch(ClassVisitor next) {
            super(Opcodes.ASM9, next);
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
            MethodVisitor method = super.visitMethod(access, name, type, signature, thrown);
            boolean own = name.equals("bufferWithoutReservation") && type.startsWith("(J");
            placed |= own;
            return own || name.equals("wrapForeignAllocation") ? new Returns(method, own) : method;
        }
    }

    private final class Returns extends MethodVisitor {
        private final boolean own;

        Returns(MethodVisitor next, boolean own) {
            super(Opcodes.ASM9, next);
            this.own = own;
        }

        @Override
        public void visitInsn(int opcode) {
            if (opcode == Opcodes.ARETURN) {
                super.visitInsn(Opcodes.DUP);
                if (own) {
                    super.visitVarInsn(Opcodes.LLOAD, 1);
                } else {
                    super.visitLdcInsn(-1L);
                }
                super.visitMethodInsn(
                        Opcodes.INVOKESTATIC, Type.getInternalName(gate), "pass", "(Ljava/lang/Object;J)V", false);
            }
            super.visitInsn(opcode);
        }
    }
}
