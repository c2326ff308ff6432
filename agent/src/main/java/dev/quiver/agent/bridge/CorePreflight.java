package dev.quiver.agent.bridge;

import dev.quiver.SettingsException;
import dev.quiver.agent.Preflight;
import dev.quiver.internal.Settings;
import dev.quiver.internal.os.ProcFiles;

/** Uses only those classes of the core that load no Arrow class. */
public final class CorePreflight implements Preflight {
    @Override
    public void checkSettings() {
        Settings.fromEnvironment().check();
    }

    @Override
    public boolean isTracing() {
        try {
            return !Settings.fromEnvironment().trace().modes().isEmpty();
        } catch (SettingsException e) {
            // The program has set a bad property. The engine reads it next, and stops the program.
            return false;
        }
    }

    @Override
    public long peakResidentBytes() {
        return ProcFiles.peakResidentBytes();
    }
}
