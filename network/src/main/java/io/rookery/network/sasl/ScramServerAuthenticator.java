package io.rookery.network.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.protocol.Bytes;
import java.util.Objects;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The broker's end of a SCRAM login. An unknown user is led on to the last step, where a wrong password fails too. */
public final class ScramServerAuthenticator implements ServerAuthenticator {
    private static final Pattern FIRST = Pattern.compile(
            "(?<header>[ny],(?:a=(?<actingAs>[^,]+))?,)(?<bare>n=(?<user>[^,]+),r=(?<nonce>[!-+\\--~]+)(?<more>,.*)?)");
    private static final Pattern FINAL =
            Pattern.compile("(?<unproved>c=(?<header>[^,]+),r=(?<nonce>[^,]+)(?:,.*)?),p=(?<proof>[^,]+)");

    private record Challenged(
            String user,
            boolean delegated,
            ScramAccounts.Account account,
            String header,
            String nonce,
            String transcript) {}

    private final Scram scram;
    private final ScramAccounts users;
    private final ScramAccounts delegationTokens;
    private final String ownNonce;
    private @Nullable Challenged challenged;

    public ScramServerAuthenticator(
            Scram scram, ScramAccounts users, ScramAccounts delegationTokens, RandomGenerator random) {
        this(scram, users, delegationTokens, Scram.nonce(random));
    }

    ScramServerAuthenticator(Scram scram, ScramAccounts users, ScramAccounts delegationTokens, String ownNonce) {
        this.scram = scram;
        this.users = users;
        this.delegationTokens = delegationTokens;
        this.ownNonce = ownNonce;
    }

    @Override
    public Step next(Bytes token) {
        return challenged == null
                ? challenge(SaslTokens.parse(FIRST, token))
                : check(challenged, SaslTokens.parse(FINAL, token));
    }

    private Step challenge(Matcher first) {
        String user = first.group("user").replace("=2C", ",").replace("=3D", "=");
        if (first.group("actingAs") != null && !first.group("actingAs").equals(first.group("user"))) {
            throw new LoginFailure(user, "it asked to act as another user");
        }
        boolean delegated = Stream.of(Objects.toString(first.group("more"), "").split(","))
                .anyMatch("tokenauth=true"::equalsIgnoreCase);
        ScramAccounts.Account account = (delegated ? delegationTokens : users).find(user);
        ScramCredential credential = account.credential();
        String nonce = first.group("nonce") + ownNonce;
        String challenge =
                "r=" + nonce + ",s=" + SaslTokens.base64(credential.salt().toArray()) + ",i=" + credential.iterations();
        challenged = new Challenged(
                user, delegated, account, first.group("header"), nonce, first.group("bare") + "," + challenge);
        return Step.ask(SaslTokens.of(challenge));
    }

    private Step check(Challenged asked, Matcher last) {

        byte[] proof = SaslTokens.fromBase64(last.group("proof"));
        // librdkafka before 2.6.1 puts its own nonce in front once more.
        if (!last.group("nonce").endsWith(asked.nonce())
                || !last.group("header").equals(SaslTokens.base64(asked.header().getBytes(UTF_8)))
                || proof.length != scram.hashBytes()) {
            throw new LoginFailure(asked.user(), "the proof does not answer the challenge");
        }
        String transcript = asked.transcript() + "," + last.group("unproved");
        ScramAccounts.Account account = asked.account();
        if (!account.opens(scram, scram.mask(proof, account.credential(), transcript))) {
            String unknown = asked.delegated() ? "unknown or expired delegation token" : "unknown user";
            throw new LoginFailure(asked.user(), account.admission().isPresent() ? "wrong password" : unknown);
        }
        return Step.admit(
                SaslTokens.of(scram.serverFinal(account.credential(), transcript)),
                account.admission().orElseThrow());
    }
}
