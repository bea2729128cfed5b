package io.rookery.security.oauth;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.network.WebRequest;
import io.rookery.network.WebResponse;
import io.rookery.network.sasl.AccessTokenValidator;
import io.rookery.network.sasl.Admission;
import io.rookery.network.sasl.LoginFailure;
import io.rookery.network.sasl.TestIssuer;
import io.rookery.runtime.Environment;
import io.rookery.runtime.MemoryDisk;
import io.rookery.runtime.Simulation;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TokenValidatorsTest {
    private static final long HOUR = 3_600_000;

    private final Simulation simulation = new Simulation(1);
    private final TestIssuer issuer = new TestIssuer(simulation::wallMillis);
    private Function<WebRequest, WebResponse> server = issuer::answer;
    private final OAuthContext context = new OAuthContext(
            new Environment(simulation, simulation.newScheduler(), simulation.random()),
            new MemoryDisk(simulation),
            request -> completedFuture(server.apply(request)),
            new LongAdder());
    private final IssuerKeys keys = IssuerKeys.follow(
            new IssuerEndpoint(URI.create("https://issuer/keys"), Optional.empty(), 1000, 1000),
            HOUR,
            new RetryBackoff(100, 10_000),
            context);
    private final JwtReader reader = new JwtReader("sub", 30, simulation);
    private AccessTokenValidator validator =
            new SignedTokenValidator(keys, Optional.of(TestIssuer.NAME), List.of("other", TestIssuer.AUDIENCE), reader);

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'rookery'      | ['billing','rookery']  | User:ann
            'iat'          | 'unused'               | User:ann
            'rookery'      | 'billing'              | audience is not in
            'aud'          | 'unused'               | names no audience
            issuer.example | stranger.example       | issuer is not
            'iss'          | 'unused'               | names no issuer
            'exp'          | 'unused'               | no exp claim
            'exp':         | 'exp':1e300,'unused':  | User:ann
            'exp':         | 'exp':1e12,'nbf':      | not valid yet
            'ann'          | ' '                    | no user's name
            'ann'          | 7                      | malformed
            """)
    void theClaimsDecide(String usual, String changed, String outcome) {
        assertThat(outcome(issuer.sign(issuer.claims("ann", 600).replace(usual, changed))))
                .contains(outcome);
    }

    @Test
    void aTokenHoldsUntilItsExpiryAndTheSkewOnlyLetsLatecomersIn() {
        assertThat(admit(issuer.sign(issuer.claims("ann", 600))).lifetimeMillis())
                .isBetween(598_000L, 600_000L);
        assertThat(admit(issuer.sign(issuer.claims("ann", -20))).lifetimeMillis())
                .isBetween(8000L, 10_000L);
        assertThat(outcome(issuer.sign(issuer.claims("ann", -31)))).isEqualTo("the token has expired");
    }

    @Test
    void withoutAnExpectedAudienceATokenMustNameNone() {
        validator = new SignedTokenValidator(keys, Optional.empty(), List.of(), new JwtReader("iss", 0, simulation));

        assertThat(outcome(issuer.token("ann"))).contains("sasl.oauthbearer.expected.audience");
        assertThat(outcome(issuer.sign(issuer.claims("ann", 600).replace("aud", "unused"))))
                .isEqualTo("User:" + TestIssuer.NAME);
    }

    @Test
    void onlyTheIssuersSignatureCounts() throws GeneralSecurityException {
        String claims = issuer.claims("admin", 600);
        String[] anns = issuer.token("ann").split("\\.");
        byte[] published = new byte[32];
        server = request -> new WebResponse(
                200,
                issuer.keySet()
                        .replace(
                                "[",
                                "[{\"kty\":\"oct\",\"kid\":\"first\",\"k\":\"" + TestIssuer.base64(published)
                                        + "\"},"));
        String shared = TestIssuer.encode("{'alg':'HS256','kid':'first'}") + "." + TestIssuer.encode(claims);
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(published, "HmacSHA256"));

        assertThat(outcome(new TestIssuer(simulation::wallMillis).sign(claims))).contains("signature is wrong");
        assertThat(outcome(anns[0] + "." + TestIssuer.encode(claims) + "." + anns[2]))
                .contains("signature is wrong");
        assertThat(outcome(anns[0] + "." + TestIssuer.encode(claims) + ".")).startsWith("the token");
        assertThat(outcome(TestIssuer.unsigned(claims))).isEqualTo("the token is not signed");
        assertThat(outcome(issuer.sign("{'alg':'nOnE'}", claims))).doesNotContain("User:");
        assertThat(outcome(shared + "." + TestIssuer.base64(mac.doFinal(shared.getBytes(UTF_8)))))
                .contains("none of the issuer's keys");
        assertThat(List.of("", "a.b", "a.b.c", "a.b.c.d.e", issuer.sign("{'alg':'ES256','kid':7}", claims)))
                .allSatisfy(junk -> assertThat(outcome(junk)).contains("not a well-formed JWT"));
        assertThat(outcome(issuer.sign("{'alg':'ES256'}", claims))).isEqualTo("User:admin");
    }

    @Test
    void anRsaKeyWithoutAUseServes() throws GeneralSecurityException {
        var generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        KeyPair pair = generator.generateKeyPair();
        String modulus =
                TestIssuer.base64(((RSAPublicKey) pair.getPublic()).getModulus().toByteArray());
        server = request -> new WebResponse(
                200,
                "{'keys':[{'kty':'RSA','kid':'one','alg':'RS256','e':'AQAB','n':'%s'}]}"
                        .formatted(modulus)
                        .replace('\'', '"'));
        String content =
                TestIssuer.encode("{'alg':'RS256','kid':'one'}") + "." + TestIssuer.encode(issuer.claims("ann", 600));
        var signature = Signature.getInstance("SHA256withRSA");
        signature.initSign(pair.getPrivate());
        signature.update(content.getBytes(UTF_8));

        assertThat(outcome(content + "." + TestIssuer.base64(signature.sign()))).isEqualTo("User:ann");
    }

    @Test
    void aNewKeyWorksAtItsFirstLoginAndAWithdrawnOneEndsAtTheRefresh() {
        String old = issuer.sign(issuer.claims("ann", 9000));
        assertThat(outcome(old)).isEqualTo("User:ann");

        issuer.rotate("second");
        assertThat(outcome(issuer.token("bob"))).isEqualTo("User:bob");
        issuer.withdraw("first");
        assertThat(outcome(old)).isEqualTo("User:ann");
        simulation.runFor(HOUR + 100);

        assertThat(issuer.keyFetches).hasValue(3);
        assertThat(outcome(old)).contains("none of the issuer's keys");
    }

    @Test
    void unknownKeysCauseOneFetchInFiveSecondsAndFewWaiters() {
        simulation.runFor(100);
        List<CompletableFuture<?>> lookUps = new ArrayList<>();
        for (int round = 0; round < 100; round++) {
            for (int login = 0; login < 30; login++) {
                lookUps.add(keys.lookFor(round + "-" + login).toCompletableFuture());
            }
            assertThat(lookUps.stream().filter(lookUp -> !lookUp.isDone()).count())
                    .isLessThanOrEqualTo(1000);
            assertThat(keys.lookFor("first").toCompletableFuture()).isCompleted();
            simulation.runFor(100);
        }
        simulation.runFor(60_000);

        assertThat(lookUps).allMatch(CompletableFuture::isDone);
        assertThat(issuer.keyFetches.get()).isBetween(3, 4);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            503 | {"keys":[]}
            200 | <html>Maintenance</html>
            200 | {}
            200 | {"keys":[{"kty":"RSA"}]}
            """)
    void anIssuerInTroubleEndsNoLoginWhoseKeyIsKnown(int status, String body) {
        simulation.runFor(100);
        server = request -> new WebResponse(status, body);

        simulation.runFor(HOUR + 100_000);

        assertThat(outcome(issuer.token("ann"))).isEqualTo("User:ann");
        // Seven pauses double up to 6.4 s, and the others last 10 s.
        assertThat(context.failedFetches().sum()).isBetween(15L, 17L);
        issuer.rotate("second");
        server = issuer::answer;
        simulation.runFor(10_100);
        assertThat(keys.current()).hasSize(2);
    }

    @Test
    void anEmptySetWithdrawsEveryKeyAndAClosedListenerFetchesNoMore() {
        String token = issuer.sign(issuer.claims("ann", 9000));
        simulation.runFor(100);
        issuer.withdraw("first");
        simulation.runFor(HOUR + 100);
        validator.close();
        simulation.runFor(3 * HOUR);

        assertThat(issuer.keyFetches).hasValue(2);
        assertThat(outcome(token)).contains("none of the issuer's keys");
    }

    @Test
    void unsignedTokensStillNeedTheirScopeAndTheirDate() {
        validator = new UnsignedTokenValidator("scope", List.of("kafka"), new JwtReader("sub", 0, simulation));
        var claims = UnsignedTokenRetriever.Claims.of(
                Map.of("unsecuredLoginStringClaim_sub", "ann", "unsecuredLoginListClaim_scope", "|web|kafka"));
        String token = simulation
                .resultOf(new UnsignedTokenRetriever(claims, simulation).retrieve())
                .value();

        assertThat(outcome(token)).isEqualTo("User:ann");
        assertThat(outcome(TestIssuer.unsigned(issuer.claims("ann", 600)))).contains("lacks a required scope");
        assertThat(outcome(issuer.token("ann"))).contains("has no keys");
        simulation.runFor(HOUR + 1000);
        assertThat(outcome(token)).isEqualTo("the token has expired");
    }

    @ParameterizedTest
    @CsvSource({"3600, 0, 2880", "3600, 1, 3060", "600, 0, 300", "100, 0, 80", "0, 0, 1"})
    void aBrokerReplacesItsTokenInTime(long lifeSeconds, double chance, long pauseSeconds) {
        assertThat(new TokenRefreshPolicy(0.8, 0.05, 60_000, 300_000).pauseMillis(lifeSeconds * 1000, chance))
                .isEqualTo(pauseSeconds * 1000);
    }

    private Admission admit(String token) {
        simulation.resultOf(validator.prepare(token));
        return validator.validate(token, Map.of());
    }

    private String outcome(String token) {
        try {
            return admit(token).principal().toString();
        } catch (LoginFailure refused) {
            return refused.getMessage();
        }
    }
}
