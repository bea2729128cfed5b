package io.rookery.network.sasl;

import io.rookery.protocol.Bytes;
import java.security.MessageDigest;
import java.util.Map;
import java.util.TreeMap;

/** The users of one SCRAM mechanism, as they are at one moment. */
public final class ScramUsers {
    private final Scram scram;
    private final Map<String, ScramCredential> credentials;
    private final Bytes decoySecret;
    private final int usualIterations;

    /** The secret must be the same on every broker and after a restart, as a real user's salt is. */
    public ScramUsers(Scram scram, Map<String, ScramCredential> credentials, Bytes decoySecret) {
        this.scram = scram;
        this.credentials = Map.copyOf(credentials);
        this.decoySecret = decoySecret;
        Map<Integer, Integer> uses = new TreeMap<>();
        credentials.values().forEach(credential -> uses.merge(credential.iterations(), 1, Integer::sum));
        usualIterations = uses.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(Scram.MIN_ITERATIONS);
    }

    /** Checks a password that came in the clear. It hashes as long for an unknown user, and is not for a loop. */
    public boolean accepts(String user, String password) {
        ScramCredential credential = credentialOrDecoy(user);
        Bytes salted = scram.salted(password, credential.salt(), credential.iterations());
        return opens(scram.clientKey(salted), credential) && knows(user);
    }

    Scram scram() {
        return scram;
    }

    boolean knows(String user) {
        return credentials.containsKey(user);
    }

    boolean opens(byte[] clientKey, ScramCredential credential) {
        return MessageDigest.isEqual(
                scram.hash(clientKey), credential.storedKey().toArray());
    }

    /** The decoy is worked out for real users too, so that both take the same time. */
    ScramCredential credentialOrDecoy(String user) {
        Bytes salt = SaslTokens.of(Scram.printable(scram.hmac(decoySecret, user)));
        Bytes noKey = Bytes.wrap(new byte[scram.hashBytes()]);
        return credentials.getOrDefault(user, new ScramCredential(salt, noKey, noKey, usualIterations));
    }
}
