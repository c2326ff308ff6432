package dev.quiver.bench.cli;

import dev.quiver.SettingsException;
import dev.quiver.internal.Units;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads an option such as {@code 64k} or {@code 1 GB} as bytes. */
public final class SizeConverter implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
        try {
            return Units.parseBytes("it", text);
        } catch (SettingsException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }
}
