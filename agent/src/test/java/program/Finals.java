package program;

import java.lang.reflect.Modifier;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.memory.rounding.DefaultRoundingPolicy;

/** Shows the modifiers of the fields that the agent may set. */
public final class Finals {
    private Finals() {}

    public static void main(String[] args) throws NoSuchFieldException {
        Probe.main(args);
        show(RootAllocator.class.getSuperclass(), "listener");
        show(DefaultRoundingPolicy.class, "chunkSize");
    }

    private static void show(Class<?> type, String field) throws NoSuchFieldException {
        System.out.println(Modifier.toString(type.getDeclaredField(field).getModifiers()) + " " + field);
    }
}
