package io.rookery.security.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.network.sasl.Scram;
import io.rookery.network.sasl.ScramCredential;
import io.rookery.protocol.Bytes;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Derives the tokens' passwords from the cluster's secret, and remembers them. Any thread may call it. */
final class TokenPasswords {
    private static final String ALGORITHM = "HmacSHA512";

    private record Derived(Bytes hmac, Map<Scram, ScramCredential> credentials) {}

    private final SecretKeySpec secret;
    private final Map<String, Derived> byId = new ConcurrentHashMap<>();

    TokenPasswords(String secret) {
        this.secret = new SecretKeySpec(secret.getBytes(UTF_8), ALGORITHM);
    }

    /** In Base64, it is the password. */
    Bytes hmac(String id) {
        return derived(id).hmac();
    }

    boolean hasHmac(String id, byte[] given) {
        return MessageDigest.isEqual(hmac(id).toArray(), given);
    }

    /** It hashes for long at a token's first login, so that many tokens do not slow the start. */
    ScramCredential credential(Scram scram, String id) {
        return derived(id)
                .credentials()
                .computeIfAbsent(
                        scram,
                        first -> scram.credentialWithSalt(
                                Base64.getEncoder().encodeToString(hmac(id).toArray()),
                                salt(id),
                                Scram.MIN_ITERATIONS));
    }

    static ScramCredential decoy(Scram scram, String id) {
        return scram.decoy(salt(id), Scram.MIN_ITERATIONS);
    }

    void retain(Set<String> ids) {
        byId.keySet().retainAll(ids);
    }

    // An id is random and never used again, which is all that a salt has to be.
    private static Bytes salt(String id) {
        return Bytes.wrap(id.getBytes(UTF_8));
    }

    private Derived derived(String id) {
        return byId.computeIfAbsent(id, first -> {
            try {
                Mac mac = Mac.getInstance(ALGORITHM);
                mac.init(secret);
                return new Derived(Bytes.wrap(mac.doFinal(id.getBytes(UTF_8))), new ConcurrentHashMap<>());
            } catch (GeneralSecurityException missing) {
                throw new IllegalStateException(missing);
            }
        });
    }
}
