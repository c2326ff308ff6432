package dev.quiver.pools.internal.heap;

import static org.objectweb.asm.Opcodes.ANEWARRAY;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.ISTORE;
import static org.objectweb.asm.Opcodes.NEW;
import static org.objectweb.asm.Opcodes.NEWARRAY;

import dev.quiver.pools.internal.heap.base.StackProbe;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.LocalVariablesSorter;

/**
 * A heap and a stack that run out where a test says. {@link Loader} rewrites the pool's classes to ask here before each
 * allocation and each call, so no step can be forgotten. For one thread at a time.
 */
public final class Faults {
    private static final int PLENTY = Integer.MAX_VALUE;

    /** A call into the JDK or the system layer goes this much deeper. */
    private static final int OUTSIDE_CALL_DEPTH = 4;

    /** Frames differ in size with their method and with how it was compiled, from inlined to this. */
    private static final int LARGEST_FRAME = 3;

    private static int objectsLeft = PLENTY;
    private static int mostDepth = PLENTY;
    private static int depth;
    private static int frameSeed;
    private static boolean struck;

    private Faults() {}

    /** Once the heap is full it stays full, so cleaning up must do without it. */
    static void leaveObjects(int objects) {
        objectsLeft = objects;
    }

    static void leaveStack(int frames, int seed) {
        depth = 0;
        mostDepth = frames;
        frameSeed = seed;
    }

    /** Makes room again, and says whether an error was thrown. */
    static boolean lift() {
        boolean wasStruck = struck;
        objectsLeft = PLENTY;
        mostDepth = PLENTY;
        struck = false;
        return wasStruck;
    }

    public static void allocate() {
        if (objectsLeft != PLENTY && objectsLeft-- <= 0) {
            struck = true;
            throw new OutOfMemoryError("injected");
        }
    }

    /** The frames of {@link StackProbe} are as large as those of most methods, however they are compiled. */
    public static int enter(int method) {
        int frame = method == 0 ? LARGEST_FRAME - 1 : ((method * (2 * frameSeed + 1)) >>> 16) % (LARGEST_FRAME + 1);
        return reach(depth + frame);
    }

    public static void call(int from, boolean outside) {
        depth = from;
        reach(outside ? from + OUTSIDE_CALL_DEPTH : from);
    }

    private static int reach(int frames) {
        if (mostDepth == PLENTY) {
            return 0;
        }
        if (frames > mostDepth) {
            struck = true;
            throw new StackOverflowError("injected");
        }
        return frames;
    }

    /** Loads the pools and their tests anew, and rewrites the pools. */
    static final class Loader extends ClassLoader {
        Loader() {
            super(Faults.class.getClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("dev.quiver.pools.")) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            URL file = getResource(name.replace('.', '/') + ".class");
            try (InputStream in = file.openStream()) {
                byte[] code = in.readAllBytes();
                code = file.getPath().contains("test-classes") ? code : rewrite(code);
                return defineClass(name, code, 0, code.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }

        private static byte[] rewrite(byte[] code) {
            ClassReader reader = new ClassReader(code);
            ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            String owner = reader.getClassName();
            reader.accept(
                    new ClassVisitor(ASM9, writer) {
                        @Override
                        public MethodVisitor visitMethod(
                                int access, String name, String type, String signature, String[] thrown) {
                            int method = owner.endsWith("/StackProbe") ? 0 : (owner + name + type).hashCode();
                            return new Asking(
                                    access, type, super.visitMethod(access, name, type, signature, thrown), method);
                        }
                    },
                    ClassReader.EXPAND_FRAMES);
            return writer.toByteArray();
        }
    }

    private static final class Asking extends LocalVariablesSorter {
        /** The calls out of the pools that make no object. Any other is taken to make one. */
        private static final Pattern NEEDS_NO_HEAP = Pattern.compile(
                "java/lang/(Math|Long|Integer|Thread|Object|Record)\\..*"
                        + "|java/lang/System.arraycopy|java/lang/invoke/VarHandle.*|java/util/(Objects|concurrent/(atomic|locks)/).*"
                        + "|java/util/Arrays.fill|java/util/BitSet\\.(get|set|clear|next.*|previous.*|length|isEmpty)"
                        + "|java/util/Set.remove|java/util/function/LongSupplier.*"
                        + "|dev/quiver/internal/(text/Units.roundUp|pool/Cap\\..*|os/SystemMemory.unmap|os/RawMemory.free)");

        private final int method;
        private int depthLocal;

        Asking(int access, String type, MethodVisitor next, int method) {
            super(ASM9, access, type, next);
            this.method = method;
        }

        @Override
        public void visitCode() {
            super.visitCode();
            depthLocal = newLocal(Type.INT_TYPE);
            mv.visitLdcInsn(method);
            ask("enter", "(I)I");
            mv.visitVarInsn(ISTORE, depthLocal);
        }

        @Override
        public void visitTypeInsn(int opcode, String type) {
            super.visitTypeInsn(opcode, type);
            // After it, because the class's frames name a new object by the place of this instruction.
            if (opcode == NEW || opcode == ANEWARRAY) {
                ask("allocate", "()V");
            }
        }

        @Override
        public void visitIntInsn(int opcode, int operand) {
            super.visitIntInsn(opcode, operand);
            if (opcode == NEWARRAY) {
                ask("allocate", "()V");
            }
        }

        @Override
        public void visitInvokeDynamicInsn(String name, String type, Handle bootstrap, Object... arguments) {
            ask("allocate", "()V");
            super.visitInvokeDynamicInsn(name, type, bootstrap, arguments);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String type, boolean onInterface) {
            boolean outside = !owner.startsWith("dev/quiver/pools/");
            mv.visitVarInsn(ILOAD, depthLocal);
            mv.visitLdcInsn(outside ? 1 : 0);
            ask("call", "(IZ)V");
            if (outside && !NEEDS_NO_HEAP.matcher(owner + "." + name).matches()) {
                ask("allocate", "()V");
            }
            super.visitMethodInsn(opcode, owner, name, type, onInterface);
        }

        private void ask(String name, String type) {
            mv.visitMethodInsn(INVOKESTATIC, Type.getInternalName(Faults.class), name, type, false);
        }
    }
}
