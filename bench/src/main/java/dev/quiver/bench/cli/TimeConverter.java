package dev.quiver.bench.cli;

import dev.quiver.SettingsException;
import dev.quiver.internal.Units;
import java.time.Duration;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads an option such as {@code 500ms} or {@code 5s}. */
public final class TimeConverter implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
        try {
            return Units.parseTime("it", text);
        } catch (SettingsException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }
}
