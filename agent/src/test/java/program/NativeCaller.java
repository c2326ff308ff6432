package program;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;

/** Uses Arrow, and then native code of its own. */
public final class NativeCaller {
    private NativeCaller() {}

    public static void main(String[] args) {
        Probe.main(args);
        System.out.println("jna.loaded=" + System.getProperty("jna.loaded"));
        try {
            int size = Native.POINTER_SIZE;
            int length = NativeLibrary.getInstance("c").getFunction("strlen").invokeInt(new Object[] {"four"});
            System.out.println("own JNA works: " + size + " " + length);
        } catch (ExceptionInInitializerError e) {
            System.out.println("own JNA failed: " + e.getCause());
        }
    }
}
