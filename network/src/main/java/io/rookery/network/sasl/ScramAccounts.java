package io.rookery.network.sasl;

import io.rookery.protocol.Bytes;
import java.security.MessageDigest;
import java.util.Optional;

/** Knows the users, or the delegation tokens, of one SCRAM mechanism. It is never called on a loop. */
public interface ScramAccounts {
    /**
     * What a name stands for.
     *
     * @param admission empty for an unknown name, whose credential is a decoy that no password opens
     */
    record Account(ScramCredential credential, Optional<Admission> admission) {
        /** Checks a password that came in the clear. It hashes as long for an unknown name. */
        public boolean accepts(Scram scram, String password) {
            Bytes salted = scram.salted(password, credential.salt(), credential.iterations());
            return opens(scram, scram.clientKey(salted));
        }

        boolean opens(Scram scram, byte[] clientKey) {
            return MessageDigest.isEqual(
                            scram.hash(clientKey), credential.storedKey().toArray())
                    && admission.isPresent();
        }
    }

    /** A {@link LoginFailure} ends the login at once, which tells the client more than a decoy does. */
    Account find(String name);
}
