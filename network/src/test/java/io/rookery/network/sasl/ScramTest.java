package io.rookery.network.sasl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.Bytes;
import io.rookery.protocol.Principal;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScramTest {
    // The exchange of RFC 7677, section 3.
    private static final String CLIENT_NONCE = "rOprNGfwEbeRWgbNEkqO";
    private static final String SERVER_NONCE = "%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0";
    private static final String FIRST = "n,,n=user,r=" + CLIENT_NONCE;
    private static final String CHALLENGE = "r=" + CLIENT_NONCE + SERVER_NONCE + ",s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096";
    private static final String PROOF =
            "c=biws,r=" + CLIENT_NONCE + SERVER_NONCE + ",p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=";
    private static final String LAST_WORD = "v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=";
    private static final Bytes SALT = Bytes.wrap(SaslTokens.fromBase64("W22ZaJ0SNY7soEsUEjb6gQ=="));
    private static final Bytes SECRET = SaslTokens.of("decoy secret");
    private static final ScramCredential PENCIL =
            Scram.SHA_256.credential(Scram.SHA_256.salted("pencil", SALT, 4096), SALT, 4096);
    private static final ScramUsers USERS =
            new ScramUsers(Scram.SHA_256, Map.of("user", PENCIL), SECRET, new UserDeletions());
    private static final ScramAccounts NO_TOKENS = id -> {
        throw new LoginFailure(id, "no tokens");
    };

    private final ServerAuthenticator server =
            new ScramServerAuthenticator(Scram.SHA_256, USERS, NO_TOKENS, SERVER_NONCE);
    private final ClientAuthenticator client =
            new ScramClientAuthenticator(Scram.SHA_256, "user", "pencil", CLIENT_NONCE, "");

    @Test
    void bothEndsSpeakAsTheStandardDoes() {
        assertThat(client.next(Bytes.EMPTY).map(SaslTokens::text)).contains(FIRST);
        assertThat(server.next(SaslTokens.of(FIRST))).isEqualTo(ServerAuthenticator.Step.ask(SaslTokens.of(CHALLENGE)));
        assertThat(client.next(SaslTokens.of(CHALLENGE)).map(SaslTokens::text)).contains(PROOF);
        ServerAuthenticator.Step last = server.next(SaslTokens.of(PROOF));
        assertThat(last.challenge()).contains(SaslTokens.of(LAST_WORD));
        assertThat(last.admission().map(Admission::principal)).contains(Principal.user("user"));
        assertThat(client.next(SaslTokens.of(LAST_WORD))).isEmpty();
    }

    @Test
    void aProofIsGoodForOneLoginOnly() {
        ServerAuthenticator later = new ScramServerAuthenticator(Scram.SHA_256, USERS, NO_TOKENS, "another");
        later.next(SaslTokens.of(FIRST));

        assertThatThrownBy(() -> later.next(SaslTokens.of(PROOF)))
                .hasMessage("the proof does not answer the challenge");
    }

    @Test
    void aClientRefusesABrokerThatLacksTheCredential() {
        client.next(Bytes.EMPTY);
        client.next(SaslTokens.of(CHALLENGE));

        assertThatThrownBy(() -> client.next(SaslTokens.of("v=AAAA"))).hasMessageContaining("does not hold");
    }

    @Test
    void anUnknownUserGetsASteadySaltOfItsOwnAndTheUsualIterations() {
        var random = new Random(1);
        Map<String, ScramCredential> real = Map.of("ann", Scram.SHA_512.credential("secret", 5000, random));
        ScramCredential decoy = new ScramUsers(Scram.SHA_512, real, SECRET, new UserDeletions())
                .find("nobody")
                .credential();
        var otherBroker = new ScramUsers(Scram.SHA_512, real, SECRET, new UserDeletions());

        assertThat(decoy).isEqualTo(otherBroker.find("nobody").credential());
        assertThat(decoy.salt())
                .isNotEqualTo(otherBroker.find("no one").credential().salt());
        assertThat(decoy.iterations()).isEqualTo(5000);
        assertThat(List.of(decoy, real.get("ann")))
                .allSatisfy(each -> assertThat(SaslTokens.text(each.salt())).matches("[0-9a-z]{24,26}"));
    }

    @Test
    void anUnknownUserFailsOnlyAtTheProof() {
        assertThat(server.next(SaslTokens.of(FIRST.replace("user", "no=2Cbody")))
                        .challenge())
                .isPresent();
        assertThatThrownBy(() -> server.next(SaslTokens.of(PROOF)))
                .isInstanceOfSatisfying(
                        LoginFailure.class,
                        failure -> assertThat(failure.user()).isEqualTo("no,body"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "p=tls-unique,,n=user,r=x",
                "n,a=admin,n=user,r=x",
                "n,,n=user,r=x,tokenauth=true",
                "n,,m=x,n=user,r=x"
            })
    void refusesAnOpeningThatItCannotHonour(String first) {
        assertThatThrownBy(() -> server.next(SaslTokens.of(first))).isInstanceOf(LoginFailure.class);
    }

    @Test
    void checksAPasswordThatCameInTheClear() {
        assertThat(USERS.find("user").accepts(Scram.SHA_256, "pencil")).isTrue();
        assertThat(USERS.find("user").accepts(Scram.SHA_256, "")).isFalse();
        assertThat(USERS.find("nobody").accepts(Scram.SHA_256, "pencil")).isFalse();
    }

    @Test
    void aCredentialSurvivesBeingStored() {
        assertThat(ScramCredential.fromStored(PENCIL.toStored())).contains(PENCIL);
        assertThat(ScramCredential.fromStored("salt=?,stored_key=?,server_key=?,iterations=4096"))
                .isEmpty();
    }
}
