package dev.quiver.internal.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StackTest {
    private static final String ALLOCATOR = "org.apache.arrow.memory.BaseAllocator";

    @Test
    void aLibrarysLineHasTheUsersAsItsCaller() {
        Stack stack = Stack.of(
                frames(
                        ALLOCATOR,
                        "org.apache.iceberg.arrow.Reader",
                        "java.util.ArrayList",
                        "org.apache.iceberg.Scan",
                        "com.shop.Report",
                        "com.shop.Main"),
                "org.apache.arrow.");

        assertThat(stack.site()).startsWith("org.apache.iceberg.arrow.Reader");
        assertThat(stack.caller()).get().asString().startsWith("com.shop.Report");
    }

    @Test
    void aFrameworkThatCallsByReflectionIsNoCaller() {
        assertThat(Stack.of(
                                frames(
                                        ALLOCATOR,
                                        "com.shop.ReportTest",
                                        "java.lang.reflect.Method",
                                        "org.junit.Runner"),
                                "org.apache.arrow.")
                        .caller())
                .isEmpty();
    }

    @Test
    void theJdbcDriverIsNoUser() {
        String shaded = "org.apache.arrow.driver.jdbc.shaded.org.apache.arrow.";

        assertThat(Stack.of(
                                frames(
                                        shaded + "memory.BaseAllocator",
                                        "org.apache.arrow.driver.jdbc.ArrowFlightStatement",
                                        "App"),
                                shaded)
                        .site())
                .startsWith("App.");
    }

    @Test
    void aNativeMethodsSiteIsOutsideItsLibrary() {
        assertThat(Stack.ofNative(frames(
                                "com.github.luben.zstd.Zstd",
                                "com.github.luben.zstd.Stream",
                                "java.io.InputStream",
                                "com.github.shop.App"))
                        .site())
                .startsWith("com.github.shop.App");
        assertThat(Stack.ofNative(frames("java.util.zip.Deflater", "com.shop.App", "org.web.Server"))
                        .site())
                .startsWith("com.shop.App");
    }

    private static List<StackTraceElement> frames(String... classes) {
        return Stream.of(classes)
                .map(name -> new StackTraceElement(name, "call", "File.java", 1))
                .toList();
    }
}
