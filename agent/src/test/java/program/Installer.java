package program;

import dev.quiver.Quiver;

/** A program that ships Quiver and installs it itself. */
public final class Installer {
    private Installer() {}

    public static void main(String[] args) {
        Quiver.install();
        Probe.main(args);
        System.out.println("allocations=" + Quiver.statistics().orElseThrow().allocations());
    }
}
