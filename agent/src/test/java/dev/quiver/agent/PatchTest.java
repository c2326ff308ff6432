package dev.quiver.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class PatchTest {
    @Test
    void aClassWithoutTheMethodIsLeftAloneAndReported() throws IOException {
        try (InputStream other = PatchTest.class.getResourceAsStream("PatchTest.class")) {
            assertThat(reportOn("future/memory", other.readAllBytes()))
                    .contains("cannot patch the Arrow in future.memory", "lacks a method", "Use Arrow 15 to 20");
        }
    }

    @Test
    void aClassThatCannotBeReadIsLeftAloneAndReported() {
        assertThat(reportOn("broken/memory", new byte[3])).contains("broken.memory", "cannot be read");
    }

    private static String reportOn(String memoryPackage, byte[] classFile) {
        PrintStream real = System.err;
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        System.setErr(new PrintStream(err, true, UTF_8));
        try {
            Console.keepStandardError();
            assertThat(Patch.apply(memoryPackage + "/DefaultAllocationManagerOption", classFile, Hook.DEFAULT_FACTORY))
                    .isNull();
            return err.toString(UTF_8);
        } finally {
            System.setErr(real);
            Console.keepStandardError();
        }
    }
}
