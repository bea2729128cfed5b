package io.rookery.registry.curator;

import java.util.List;

/** The settings for a test's ZooKeeper that has no TLS and no ACLs. */
public final class OpenZooKeeper {
    private OpenZooKeeper() {}

    /** It is ready to build, so a test names only those that matter to it. */
    public static ZooKeeperConfig.Builder at(String connect) {
        ZooKeeperTls.Store none = ZooKeeperTls.Store.builder().build();

        return ZooKeeperConfig.builder()
                .connect(connect)
                .sessionTimeoutMillis(18_000)
                .connectionTimeoutMillis(30_000)
                .maxRequestsInFlight(10)
                .tls(ZooKeeperTls.builder()
                        .enabled(false)
                        .keys(none)
                        .trusted(none)
                        .protocols(List.of())
                        .cipherSuites(List.of())
                        .checks(ZooKeeperTls.Checks.builder()
                                .hostName(true)
                                .revocationLists(false)
                                .ocsp(false)
                                .build())
                        .build())
                .securesNodes(false);
    }
}
