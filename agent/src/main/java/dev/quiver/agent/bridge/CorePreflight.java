package dev.quiver.agent.bridge;

import dev.quiver.SettingsException;
import dev.quiver.agent.Preflight;
import dev.quiver.internal.Allocators;
import dev.quiver.internal.Settings;
import dev.quiver.internal.Units;
import dev.quiver.internal.os.Libc;
import dev.quiver.internal.os.ProcFiles;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Uses only those classes of the core that load no Arrow class. */
public final class CorePreflight implements Preflight {
    private volatile @Nullable String named;

    @Override
    public void checkSettings() {
        named = Settings.fromEnvironment().check().allocator();
        System.setProperty(Settings.AGENT_PROPERTY, "true");
    }

    @Override
    public boolean isTracing() {
        return !settingsNow().trace().modes().isEmpty();
    }

    @Override
    public boolean isGuarding() {
        return settingsNow().isGuard();
    }

    @Override
    public boolean roundsExactly() {
        return settingsNow().exactRounding();
    }

    @Override
    public List<String> fastPaths() {
        return settingsNow().fastPaths();
    }

    /** Loading JNA is the longest step in opening a pool. The thread that opens it waits for this one if it must. */
    @Override
    public void arrowIsComing() {
        JdkWarnings.forestall();
        String allocator = named;
        if (allocator != null && !allocator.equals(Allocators.NETTY) && !allocator.equals(Allocators.UNSAFE)) {
            Thread loader = new Thread(Libc::whyUnavailable, "quiver-jna");
            loader.setDaemon(true);
            loader.start();
        }
    }

    @Override
    public long peakResidentBytes() {
        return ProcFiles.peakResidentBytes();
    }

    @Override
    public String formatBytes(long bytes) {
        return Units.formatBytes(bytes);
    }

    private static Settings settingsNow() {
        try {
            return Settings.fromEnvironment();
        } catch (SettingsException e) {
            // The program has set a bad property. The engine reads it next, and stops the program.
            return Settings.DEFAULTS;
        }
    }
}
