package dev.quiver.agent.patch;

import static java.util.Objects.requireNonNull;

import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;

/** Inserts the calls of the {@link Gate}s. It changes only the code of methods, so it works on a loaded class too. */
public final class Patcher extends ClassVisitor {
    private static final Type OBJECT = Type.getType(Object.class);

    /** Past the variables of every body that it patches. Those have no branch between an allocation and its copies. */
    private static final int ANSWER_VARIABLE = 32;

    /** HotSpot inlines no longer method. Growth is rare, and would swell and slow each loop that sets values. */
    private static final int MOST_INLINED_BYTES = 325;

    private static final int CLASS_TAG = 7;

    private final ClassReader reader;
    private final String owner;
    private final List<Site> sites;
    private final Map<String, Type> usedByEnding = new HashMap<>();
    private final Set<Site> placed = EnumSet.noneOf(Site.class);

    private Patcher(ClassVisitor next, ClassReader reader, List<Site> sites) {
        super(Opcodes.ASM9, next);
        this.reader = reader;
        owner = reader.getClassName();
        this.sites = sites;
    }

    /**
     * Returns the patched class.
     *
     * @throws IllegalArgumentException for a class that the sites were not written for; the message continues its name
     */
    public static byte[] apply(byte[] classFile, List<Site> sites) {
        ClassReader reader;
        try {
            reader = new ClassReader(classFile);
        } catch (RuntimeException e) {
            throw new IllegalArgumentException("cannot be read (" + e + ")", e);
        }
        ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
        Patcher patcher = new Patcher(writer, reader, sites);
        reader.accept(patcher, 0);
        for (Site site : sites) {
            if (!patcher.placed.contains(site)) {
                throw new IllegalArgumentException("lacks the code that the agent patches");
            }
            String body = site.bodies.isEmpty() ? "" : Body.of(reader, site);
            if (!site.bodies.contains(body)) {
                throw new IllegalArgumentException("has a body of " + site.method.substring(0, site.method.indexOf('('))
                        + " that the agent does not know (" + body + ")");
            }
        }
        return writer.toByteArray();
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
        MethodVisitor method = super.visitMethod(access, name, descriptor, signature, thrown);
        for (Site site : sites) {
            if (site.isIn(name, descriptor)) {
                method = new Calls(new GeneratorAdapter(method, access, name, descriptor), method, site);
            }
        }
        return method;
    }

    /** The class of that ending that the patched one uses, wherever a relocation has put it. */
    private Type used(String ending) {
        char[] text = new char[reader.getMaxStringLength()];
        for (int item = 1; item < reader.getItemCount() && !usedByEnding.containsKey(ending); item++) {
            int offset = reader.getItem(item);
            if (offset > 0
                    && reader.readByte(offset - 1) == CLASS_TAG
                    && reader.readUTF8(offset, text).endsWith(ending)) {
                usedByEnding.put(ending, Type.getObjectType(reader.readUTF8(offset, text)));
            }
        }
        return requireNonNull(usedByEnding.get(ending));
    }

    /** Computing stack frames would load classes, so each new branch brings its own. */
    private final class Calls extends MethodVisitor {
        private final GeneratorAdapter code;
        private final Site site;
        private final String[] operands;
        private final Label start = new Label();

        Calls(GeneratorAdapter code, MethodVisitor next, Site site) {
            super(Opcodes.ASM9, next);
            this.code = code;
            this.site = site;
            operands = (site.position == Position.ALLOCATION ? " " : site.operands.concat(" ")).split(" ", -1);
        }

        @Override
        public void visitCode() {
            super.visitCode();
            switch (site.position) {
                case ENTRY -> call(Type.VOID_TYPE);
                case INSTEAD -> {
                    Label original = new Label();
                    pass();
                    code.dup();
                    code.ifNull(original);
                    code.unbox(code.getReturnType());
                    code.returnValue();
                    mv.visitLabel(original);
                    mv.visitFrame(Opcodes.F_SAME1, 0, null, 1, new Object[] {OBJECT.getInternalName()});
                    code.pop();
                }
                case ARGUMENT -> {
                    int index = Integer.parseInt(operands[0]) - 1;
                    pass();
                    code.unbox(code.getArgumentTypes()[index]);
                    code.storeArg(index);
                }
                case FAILURE, ALLOCATION -> mv.visitLabel(start);
                case NONE -> placed.add(site);
                case RETURN, AFTER_CALL -> {}
            }
        }

        @Override
        public void visitInsn(int opcode) {
            if (site.position == Position.RETURN && opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
                call(code.getReturnType());
            }
            super.visitInsn(opcode);
        }

        @Override
        public void visitMethodInsn(int opcode, String type, String name, String descriptor, boolean ofInterface) {
            boolean named = type.concat(".").concat(name).contains(site.call);
            if (site.position == Position.ALLOCATION && named) {
                beforeAllocation();
            } else if (site.position == Position.ALLOCATION && name.equals("setBytes")) {
                code.valueOf(Type.LONG_TYPE);
                mv.visitVarInsn(Opcodes.ALOAD, ANSWER_VARIABLE);
                enterGate();
                code.unbox(Type.LONG_TYPE);
            }
            super.visitMethodInsn(opcode, type, name, descriptor, ofInterface);
            if (site.position == Position.ALLOCATION && named) {
                afterAllocation(Type.getReturnType(descriptor));
            } else if (site.position == Position.AFTER_CALL && named) {
                call(name.equals("<init>") ? Type.getObjectType(type) : Type.getReturnType(descriptor));
            }
        }

        private void beforeAllocation() {
            String[] fields = "allocator ".concat(site.operands).strip().split(" ", -1);
            code.push(fields.length);
            code.newArray(OBJECT);
            for (int index = 0; index < fields.length; index++) {
                code.dup();
                code.push(index);
                code.loadThis();
                code.getField(
                        Type.getObjectType(owner), fields[index], used(index == 0 ? "/BufferAllocator" : "/ArrowBuf"));
                code.arrayStore(OBJECT);
            }
            mv.visitInsn(Opcodes.ACONST_NULL);
            enterGate();
            mv.visitVarInsn(Opcodes.ASTORE, ANSWER_VARIABLE);
        }

        private void afterAllocation(Type result) {
            code.dup();
            if (!result.equals(used("/ArrowBuf"))) {
                mv.visitMethodInsn(
                        Opcodes.INVOKEVIRTUAL,
                        result.getInternalName(),
                        "getValidityBuf",
                        Type.getMethodDescriptor(used("/ArrowBuf")),
                        false);
            }
            mv.visitVarInsn(Opcodes.ALOAD, ANSWER_VARIABLE);
            enterGate();
            code.pop();
        }

        /** The handler of a failure is declared last, so that the method's own come first. */
        @Override
        public void visitMaxs(int stack, int locals) {
            if (site.position == Position.FAILURE || site.position == Position.ALLOCATION) {
                Label end = new Label();
                mv.visitTryCatchBlock(start, end, end, null);
                mv.visitLabel(end);
                mv.visitFrame(Opcodes.F_FULL, 1, new Object[] {owner}, 1, new Object[] {"java/lang/Throwable"});
                call(Type.VOID_TYPE);
                for (int pad = 0; site.position == Position.ALLOCATION && pad < MOST_INLINED_BYTES; pad++) {
                    mv.visitInsn(Opcodes.NOP);
                }
                code.throwException();
            }
            super.visitMaxs(stack, locals);
        }

        /** @param result of what is on the stack */
        private void call(Type result) {
            if (operands[0].equals("result")) {
                code.valueOf(result);
                pass();
                code.unbox(result);
            } else {
                pass();
                code.pop();
            }
        }

        private void pass() {
            for (int index = 0; index < 2; index++) {
                switch (operands[index]) {
                    case "result" -> {}
                    case "this" -> code.loadThis();
                    case "" -> mv.visitInsn(Opcodes.ACONST_NULL);
                    default -> {
                        int argument = Integer.parseInt(operands[index]) - 1;
                        code.loadArg(argument);
                        code.valueOf(code.getArgumentTypes()[argument]);
                    }
                }
            }
            enterGate();
        }

        private void enterGate() {
            mv.visitMethodInsn(
                    Opcodes.INVOKESTATIC,
                    Gates.name(owner, site),
                    "pass",
                    Type.getMethodDescriptor(OBJECT, OBJECT, OBJECT),
                    false);
            placed.add(site);
        }
    }
}
