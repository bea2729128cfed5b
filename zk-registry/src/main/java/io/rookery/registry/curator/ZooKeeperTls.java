package io.rookery.registry.curator;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Kafka's {@code zookeeper.ssl} settings. What they leave open, ZooKeeper's own system properties may say. */
public record ZooKeeperTls(
        boolean enabled, Store keys, Store trusted, List<String> protocols, List<String> cipherSuites, Checks checks) {

    static final ZooKeeperTls OFF =
            new ZooKeeperTls(false, Store.NONE, Store.NONE, List.of(), List.of(), new Checks(true, false, false));

    /** A file that is read again for each connection. Without a type, the end of its name decides. */
    public record Store(Optional<Path> file, Optional<String> type, Optional<String> password) {
        static final Store NONE = new Store(Optional.empty(), Optional.empty(), Optional.empty());

        @Override
        public String toString() {
            return file.toString();
        }
    }

    /** What is checked of a server's certificate, besides its issuer. */
    public record Checks(boolean hostName, boolean revocationLists, boolean ocsp) {}
}
