package io.rookery.registry.curator;

import io.rookery.registry.RegistryException;
import org.apache.zookeeper.KeeperException.Code;

/** ZooKeeper's refusals, in words that name the cure. */
final class AuthFailureMessages {
    private AuthFailureMessages() {}

    static RegistryException denied(Code code, String path) {
        String denial = "ZooKeeper denied a request for " + path + ": " + code;
        return new RegistryException(
                switch (code) {
                    case UNIMPLEMENTED ->
                        "This ZooKeeper is older than 3.6, and cannot read many nodes at once. Upgrade it first.";
                    case NOAUTH ->
                        denial + ". The znodes belong to another identity. Use the brokers' login, the Client section"
                                + " of their JAAS file, or a certificate with the same subject as theirs.";
                    case INVALIDACL ->
                        denial + ". zookeeper.set.acl is true, but the server knows no identity for this session."
                                + " It must ask for a certificate, or have SASLAuthenticationProvider as an authProvider.";
                    case SESSIONCLOSEDREQUIRESASLAUTH ->
                        denial + ". It requires a login. Give a JAAS file with a Client section in"
                                + " -Djava.security.auth.login.config.";
                    default -> denial;
                });
    }
}
