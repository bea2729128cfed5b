package io.rookery.network.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.protocol.Bytes;
import java.security.MessageDigest;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The client's end of a SCRAM login, which also makes the broker prove that it holds the credential. */
public final class ScramClientAuthenticator implements ClientAuthenticator {
    private static final String HEADER = "n,,";
    private static final Pattern CHALLENGE =
            Pattern.compile("r=(?<nonce>[^,]+),s=(?<salt>[^,]{2,}),i=(?<iterations>\\d{1,9})(?:,.*)?");

    private final Scram scram;
    private final String password;
    private final String nonce;
    private final String first;
    private boolean begun;
    private @Nullable String expectedLastWord;

    public ScramClientAuthenticator(Scram scram, String user, String password, RandomGenerator random) {
        this(scram, user, password, Scram.nonce(random), "");
    }

    ScramClientAuthenticator(Scram scram, String user, String password, String nonce, String extensions) {
        this.scram = scram;
        this.password = password;
        this.nonce = nonce;
        first = "n=" + user.replace("=", "=3D").replace(",", "=2C") + ",r=" + nonce + extensions;
    }

    @Override
    public Optional<Bytes> next(Bytes challenge) {
        if (!begun) {
            begun = true;
            return Optional.of(SaslTokens.of(HEADER + first));
        }
        if (expectedLastWord == null) {
            return Optional.of(prove(SaslTokens.parse(CHALLENGE, challenge)));
        }
        if (!MessageDigest.isEqual(expectedLastWord.getBytes(UTF_8), challenge.toArray())) {
            throw new LoginFailure("the other end does not hold this user's credential");
        }
        return Optional.empty();
    }

    private Bytes prove(Matcher challenge) {
        int iterations = Integer.parseInt(challenge.group("iterations"));
        if (!challenge.group("nonce").startsWith(nonce)) {
            throw new LoginFailure("the challenge is for another login");
        }
        if (iterations < Scram.MIN_ITERATIONS || iterations > Scram.MAX_ITERATIONS) {
            throw new LoginFailure("the credential has %d iterations, but it must have from %d to %d"
                    .formatted(iterations, Scram.MIN_ITERATIONS, Scram.MAX_ITERATIONS));
        }
        Bytes salt = Bytes.wrap(SaslTokens.fromBase64(challenge.group("salt")));
        Bytes salted = scram.salted(password, salt, iterations);
        ScramCredential credential = scram.credential(salted, salt, iterations);
        String unproved = "c=" + SaslTokens.base64(HEADER.getBytes(UTF_8)) + ",r=" + challenge.group("nonce");
        String transcript = String.join(",", first, challenge.group(), unproved);
        expectedLastWord = scram.serverFinal(credential, transcript);
        return SaslTokens.of(
                unproved + ",p=" + SaslTokens.base64(scram.mask(scram.clientKey(salted), credential, transcript)));
    }
}
