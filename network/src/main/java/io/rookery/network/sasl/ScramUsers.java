package io.rookery.network.sasl;

import io.rookery.protocol.Bytes;
import io.rookery.protocol.Principal;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The users of one SCRAM mechanism, as they are at one moment. */
public final class ScramUsers implements ScramAccounts {
    private final Scram scram;
    private final Map<String, ScramCredential> credentials;
    private final Bytes decoySecret;
    private final int usualIterations;
    private final UserDeletions deletions;

    /** The secret must be the same on every broker and after a restart, as a real user's salt is. */
    public ScramUsers(
            Scram scram, Map<String, ScramCredential> credentials, Bytes decoySecret, UserDeletions deletions) {
        this.deletions = deletions;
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

    @Override
    public Account find(String user) {
        // The decoy is worked out for real users too, so that both take the same time.
        Bytes salt = SaslTokens.of(Scram.printable(scram.hmac(decoySecret, user)));
        return new Account(
                credentials.getOrDefault(user, scram.decoy(salt, usualIterations)),
                Optional.of(new Admission(Principal.user(user), 0, false, listener -> deletions.watch(user, listener)))
                        .filter(known -> credentials.containsKey(user)));
    }
}
