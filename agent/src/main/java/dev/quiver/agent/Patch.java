package dev.quiver.agent;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.InstructionAdapter;

/**
 * Inserts calls of {@link Hook}s into one Arrow class. Only Guard's lie on the path of an allocation. It also makes
 * the fields that Quiver sets no longer final, since JDK 26 warns of setting those.
 */
final class Patch extends ClassVisitor {
    private static final Set<String> FIELDS_TO_SET = Set.of("listener", "roundingPolicy", "chunkSize");

    private final String memoryPackage;
    private final List<Hook> wanted;
    private final List<Hook> missing;

    private Patch(ClassVisitor next, String memoryPackage, List<Hook> hooks) {
        super(Opcodes.ASM9, next);
        this.memoryPackage = memoryPackage;
        wanted = hooks;
        missing = new ArrayList<>(hooks);
    }

    /** The patched class; or null, and a report, where it has no place for one of the hooks. */
    static byte @Nullable [] apply(String name, byte[] classFile, Hook... hooks) {
        String memoryPackage = name.substring(0, name.lastIndexOf('/'));
        String reason;
        try {
            ClassReader reader = new ClassReader(classFile);
            ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
            Patch patch = new Patch(writer, memoryPackage, List.of(hooks));
            reader.accept(patch, 0);
            if (patch.missing.isEmpty()) {
                return writer.toByteArray();
            }
            reason = "lacks a method that the agent needs";
        } catch (RuntimeException e) {
            // The JVM would drop a transformer's exception without a word.
            reason = "cannot be read (" + e + ")";
        }
        Console.cannotPatch(memoryPackage.replace('/', '.'), name.substring(memoryPackage.length() + 1) + " " + reason);
        return null;
    }

    @Override
    public FieldVisitor visitField(int access, String name, String descriptor, String signature, Object value) {
        int changed = FIELDS_TO_SET.contains(name) ? access & ~Opcodes.ACC_FINAL : access;
        return super.visitField(changed, name, descriptor, signature, value);
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
        MethodVisitor method = super.visitMethod(access, name, descriptor, signature, thrown);
        Hook hook = hookFor(name, descriptor);
        if (hook == null || !wanted.contains(hook)) {
            return method;
        }
        missing.remove(hook);
        return new HookCall(method, hook);
    }

    private @Nullable Hook hookFor(String name, String descriptor) {
        return switch (name) {
            case "getDefaultAllocationManagerFactory" ->
                descriptor.equals("()L" + factory() + ";") ? Hook.DEFAULT_FACTORY : null;
            // The ledger's class initializes with the first buffer, whichever manager made it.
            case "<clinit>" -> Hook.FIRST_BUFFER;
            case "<init>" -> Hook.ALLOCATOR_CREATED;
            case "close" -> Hook.ALLOCATOR_CLOSING;
            case "wrapForeignAllocation" -> Hook.FOREIGN_OPENED;
            case "release0" -> Hook.FOREIGN_CLOSED;
            case "increment" -> Hook.ASSOCIATING;
            case "retain" -> descriptor.equals("(I)V") ? Hook.RETAINING : null;
            case "release" -> descriptor.equals("(I)Z") ? Hook.RELEASING : null;
            case "ensureAccessible" -> Hook.REFUSING_USE;
            default -> null;
        };
    }

    private String factory() {
        return memoryPackage + "/AllocationManager$Factory";
    }

    private final class HookCall extends MethodVisitor {
        private final InstructionAdapter code;
        private final Hook hook;

        HookCall(MethodVisitor method, Hook hook) {
            super(Opcodes.ASM9, method);
            this.code = new InstructionAdapter(method);
            this.hook = hook;
        }

        @Override
        public void visitCode() {
            super.visitCode();
            switch (hook) {
                case DEFAULT_FACTORY -> {
                    code.aconst(null);
                    call();
                    HookCode.returnUnlessNull(code, Type.getObjectType(factory()));
                }
                case FIRST_BUFFER -> tell(() -> code.aconst(null));
                case ALLOCATOR_CLOSING, FOREIGN_CLOSED, ASSOCIATING -> tell(this::loadThis);
                case RETAINING, RELEASING -> tell(() -> HookCode.pair(code, this::loadThis, this::loadCount));
                default -> {
                    // Its place is further on.
                }
            }
        }

        @Override
        public void visitInsn(int opcode) {
            if (opcode == Opcodes.RETURN && hook == Hook.ALLOCATOR_CREATED) {
                tell(this::loadThis);
            } else if (opcode == Opcodes.ARETURN && hook == Hook.FOREIGN_OPENED) {
                tell(code::dup);
            } else if (opcode == Opcodes.ATHROW && hook == Hook.REFUSING_USE) {
                tell(this::loadThis);
            }
            super.visitInsn(opcode);
        }

        private void loadThis() {
            code.load(0, InstructionAdapter.OBJECT_TYPE);
        }

        private void loadCount() {
            code.load(1, Type.INT_TYPE);
            code.invokestatic("java/lang/Integer", "valueOf", "(I)Ljava/lang/Integer;", false);
        }

        private void tell(Runnable loadValue) {
            loadValue.run();
            call();
            code.pop();
        }

        private void call() {
            HookCode.call(code, hook, Type.getObjectType(memoryPackage + "/AllocationManager"));
        }
    }
}
