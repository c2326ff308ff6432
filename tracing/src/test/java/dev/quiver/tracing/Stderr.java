package dev.quiver.tracing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Keeps what a test prints on stderr. */
public final class Stderr implements BeforeEachCallback, AfterEachCallback {
    private final PrintStream real = System.err;
    private final ByteArrayOutputStream kept = new ByteArrayOutputStream();

    @Override
    public void beforeEach(ExtensionContext context) {
        System.setErr(new PrintStream(kept, true, UTF_8));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        System.setErr(real);
    }

    public String text() {
        return kept.toString(UTF_8);
    }
}
