package dev.quiver.bench.study.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.quiver.bench.measure.Cleanup;
import dev.quiver.bench.study.common.LoopbackServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import javax.net.ssl.KeyManagerFactory;

/** A self-signed certificate for loopback and its key, made for one run and then kept in memory alone. */
final class Certificate {
    private final KeyStore store;
    private final char[] password;

    private Certificate(KeyStore store, char[] password) {
        this.store = store;
        this.password = password;
    }

    static Certificate create() throws IOException, InterruptedException, GeneralSecurityException {
        String password = UUID.randomUUID().toString();
        Path file = Cleanup.folder().resolve("certificate-" + UUID.randomUUID() + ".p12");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString()));
        command.addAll(List.of("-J-XX:-UsePerfData", "-J-XX:TieredStopAtLevel=1", "-genkeypair", "-keyalg", "EC"));
        command.addAll(List.of("-dname", "CN=localhost", "-ext", "san=ip:" + LoopbackServer.HOST, "-validity", "1"));
        command.addAll(List.of("-keystore", file.toString(), "-storepass", password));
        Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
        try {
            String said = new String(keytool.getInputStream().readAllBytes(), UTF_8);
            if (keytool.waitFor() != 0) {
                throw new IOException("keytool could not make a certificate: " + said.strip());
            }
            return new Certificate(KeyStore.getInstance(file.toFile(), password.toCharArray()), password.toCharArray());
        } finally {
            Files.deleteIfExists(file);
        }
    }

    KeyStore store() {
        return store;
    }

    KeyManagerFactory keyManagers() throws GeneralSecurityException {
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, password);
        return factory;
    }
}
