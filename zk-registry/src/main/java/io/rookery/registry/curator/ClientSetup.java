package io.rookery.registry.curator;

import io.rookery.runtime.StartupException;
import java.util.Optional;
import org.apache.zookeeper.client.ZKClientConfig;

/** The settings of ZooKeeper's client, and the security that they ask for. */
record ClientSetup(ZKClientConfig properties, ClientTls tls, Optional<ClientLogin> login) {
    /** Settings that cannot work, or would leave the link less secure than they say, are a {@link StartupException}. */
    static ClientSetup of(ZooKeeperConfig config, int replyBytes) {
        var properties = new ZKClientConfig();
        properties.setProperty(ZKClientConfig.JUTE_MAXBUFFER, Integer.toString(replyBytes));
        config.socketClass()
                .ifPresent(name -> properties.setProperty(ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, name));
        Optional<ClientLogin> login = ClientLogin.configure(properties);
        var tls = new ClientTls(config.tls(), properties);
        if (config.securesNodes() && login.isEmpty() && !tls.showsCertificate()) {
            throw new StartupException("zookeeper.set.acl is true, but ZooKeeper could not tell who owns the znodes."
                    + " Give a JAAS file with a Client section in -Djava.security.auth.login.config,"
                    + " or set zookeeper.ssl.client.enable and zookeeper.ssl.keystore.location.");
        }
        return new ClientSetup(properties, tls, login);
    }

    /** Why no session came about. With TLS, it asks a server once more. */
    String explainSilence(String servers, int waitedMillis) {
        String silence = "ZooKeeper at %s did not answer within %d ms. Start it, or correct zookeeper.connect."
                .formatted(servers, waitedMillis);
        if (!tls.isOn()) {
            return silence + " A port with TLS needs zookeeper.ssl.client.enable=true.";
        }
        return tls.whyRefused(servers)
                .map(reason -> ("TLS with ZooKeeper at %s failed: %s. Check that this is its secureClientPort, that its"
                                + " certificate names that host, and that each end trusts the other's certificate.")
                        .formatted(servers, reason))
                .orElse(silence);
    }
}
