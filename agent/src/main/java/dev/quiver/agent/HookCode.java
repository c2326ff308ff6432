package dev.quiver.agent;

import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.InstructionAdapter;

/** The instructions that patches share. They name only the JDK, because Arrow's loader may see nothing else. */
final class HookCode {
    private HookCode() {}

    /**
     * Replaces the value on the stack with {@code
     * getSystemClassLoader().loadClass(HOOKS).getField(NAME).get(null).apply(type, value)}.
     */
    static void call(InstructionAdapter code, Enum<?> hook, Type type) {
        code.invokestatic("java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;", false);
        code.aconst(hook.getDeclaringClass().getName());
        code.invokevirtual("java/lang/ClassLoader", "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;", false);
        code.aconst(hook.name());
        code.invokevirtual("java/lang/Class", "getField", "(Ljava/lang/String;)Ljava/lang/reflect/Field;", false);
        code.aconst(null);
        code.invokevirtual("java/lang/reflect/Field", "get", "(Ljava/lang/Object;)Ljava/lang/Object;", false);
        code.checkcast(Type.getObjectType("java/util/function/BiFunction"));
        code.swap();
        code.tconst(type);
        code.swap();
        code.invokeinterface(
                "java/util/function/BiFunction", "apply", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;");
    }

    /** Leaves an array of two objects on the stack. */
    static void pair(InstructionAdapter code, Runnable loadFirst, Runnable loadSecond) {
        code.iconst(2);
        code.newarray(InstructionAdapter.OBJECT_TYPE);
        for (int index = 0; index < 2; index++) {
            code.dup();
            code.iconst(index);
            (index == 0 ? loadFirst : loadSecond).run();
            code.astore(InstructionAdapter.OBJECT_TYPE);
        }
    }

    /** For the start of a method. Computing frames would load classes, so the branch brings its own. */
    static void returnUnlessNull(InstructionAdapter code, Type result) {
        Label original = new Label();
        code.dup();
        code.ifnull(original);
        code.checkcast(result);
        code.areturn(InstructionAdapter.OBJECT_TYPE);
        code.mark(original);
        code.visitFrame(Opcodes.F_SAME1, 0, null, 1, new Object[] {"java/lang/Object"});
        code.pop();
    }
}
