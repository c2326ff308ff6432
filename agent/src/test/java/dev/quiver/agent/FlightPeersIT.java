package dev.quiver.agent;

import static dev.quiver.agent.FastPathsIT.CALLS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.quiver.fixtures.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import program.Flights;

/** The Flight fast path against pyarrow and against stock Arrow Java. Each client also cancels a call. */
@Tag("slow")
@Timeout(120)
class FlightPeersIT {
    private static final String FAST = "Arena:fast=flight:fill=poison";
    private static final String PYARROW = "pyarrow";

    @TempDir
    static Path folder;

    private static List<String> certificateAndKey;

    @BeforeAll
    static void makeCertificate() throws Exception {
        assumeTrue(Boolean.getBoolean("test.strict") || Processes.hasPyarrow(), "pyarrow is absent");
        Path file = folder.resolve("store.p12");
        char[] password = "for-one-test".toCharArray();
        String flags = "-genkeypair -keyalg RSA -dname CN=localhost -ext san=ip:127.0.0.1 -storepass for-one-test";
        Jvm.of(words(List.of(Processes.tool("keytool"), "-keystore", file.toString()), List.of(flags.split(" "))))
                .printed("");
        KeyStore store = KeyStore.getInstance(file.toFile(), password);
        certificateAndKey = List.of(
                pem("CERTIFICATE", store.getCertificate("mykey").getEncoded()),
                pem("PRIVATE KEY", store.getKey("mykey", password).getEncoded()));
    }

    @ParameterizedTest
    @CsvSource({
        FAST + ", pyarrow, false",
        FAST + ", pyarrow, true",
        "pyarrow, " + FAST + ", false",
        "pyarrow, " + FAST + ", true",
        FAST + ", Netty, false",
        "Netty, " + FAST + ", false",
        FAST + ", " + FAST + ", true"
    })
    void callsArriveWhole(String serving, String calling, boolean secure) throws Exception {
        List<String> tls = secure ? certificateAndKey : List.of();
        Path err = Files.createTempFile(folder, "server", ".txt");
        Process server = new ProcessBuilder(
                        words(serving.equals(PYARROW) ? python("serve") : java(serving, "0", "serve"), tls))
                .redirectError(err.toFile())
                .start();
        try {
            String port = server.inputReader(UTF_8).readLine();
            Jvm client = Jvm.of(words(calling.equals(PYARROW) ? python(port) : java(calling, port, "call"), tls));
            client.printed(CALLS);
            server.getOutputStream().close();
            assertThat(server.waitFor()).as(Files.readString(err)).isZero();
            assertThat(serving.equals(FAST) ? Files.readString(err) : client.err())
                    .contains("fast paths: flight", "live 0 B");
        } finally {
            server.destroyForcibly();
        }
    }

    private static List<String> java(String allocator, String port, String role) {
        return words(
                List.of(Processes.tool("java")),
                List.of(FastPathsIT.command(Jars.libraries(), allocator, "-Dport=" + port, "program.Flights", role)));
    }

    private static List<String> python(String role) {
        return List.of(
                "python3", Jars.PROGRAM.resolve("peer.py").toString(), "" + Flights.BATCHES, "" + Flights.ROWS, role);
    }

    private static List<String> words(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    private static String pem(String kind, byte[] bytes) throws IOException {
        String text = "-----BEGIN " + kind + "-----\n" + Base64.getMimeEncoder().encodeToString(bytes) + "\n-----END "
                + kind + "-----\n";
        return Files.writeString(folder.resolve(kind + ".pem"), text).toString();
    }
}
