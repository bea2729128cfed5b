package io.rookery.network.sasl;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.Bytes;
import io.rookery.protocol.Principal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OAuthBearerTest {
    private final List<Map<String, String>> extensionsSeen = new ArrayList<>();
    private final ServerAuthenticator server = new OAuthBearerServerAuthenticator((token, extensions) -> {
        extensionsSeen.add(extensions);
        if (!token.equals("good.token~+/=")) {
            throw new LoginFailure("no good");
        }
        return Admission.expiring("a,b", 5000);
    });

    @Test
    void aTokenAndItsExtensionsLogInWithOneMessage() {
        ClientAuthenticator client = client("good.token~+/=", () -> {});

        Bytes opening = client.next(Bytes.EMPTY).orElseThrow();
        ServerAuthenticator.Step step = server.next(opening);

        assertThat(opening).isEqualTo(message("n,,^auth=Bearer good.token~+/=^pool=a=b^^"));
        assertThat(step.admission()).contains(Admission.expiring("a,b", 5000));
        assertThat(client.next(step.challenge().orElseThrow())).isEmpty();
        assertThat(extensionsSeen).containsExactly(Map.of("pool", "a=b"));
    }

    @Test
    void aBadTokenGetsAnErrorAndNoSecondChance() {
        var refusals = new AtomicInteger();
        ClientAuthenticator client = client("bad", refusals::incrementAndGet);

        ServerAuthenticator.Step step = server.next(client.next(Bytes.EMPTY).orElseThrow());

        assertThat(step.challenge().map(SaslTokens::text)).contains("{\"status\":\"invalid_token\"}");
        assertThat(step.refusal().orElseThrow()).hasMessage("no good");
        assertThat(client.next(step.challenge().orElseThrow())).contains(message("^"));
        assertThat(refusals).hasValue(1);
        assertThatThrownBy(() -> server.next(message("n,,^auth=Bearer good.token~+/=^^")))
                .hasMessage("no good");
    }

    @ParameterizedTest
    @CsvSource({"a=2Cb, true", "admin, false"})
    void aClientMayActOnlyAsItsTokensUser(String actingAs, boolean admitted) {
        assertThat(server.next(message("n,a=" + actingAs + ",^auth=bearer  good.token~+/=^^"))
                        .admission()
                        .isPresent())
                .isEqualTo(admitted);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "^",
                "n,,^^",
                "n,,^host=a^^",
                "n,,^auth=Basic x^^",
                "n,,^auth=Bearer a b^^",
                "n,,^auth=Bearer x^auth=Bearer y^^",
                "p=tls-unique,,^auth=Bearer x^^"
            })
    void refusesAMalformedMessage(String text) {
        assertThatThrownBy(() -> server.next(message(text))).hasMessage("the token is malformed");
    }

    @Test
    void refusesAHugeMessageUnread() {
        assertThatThrownBy(() -> server.prepare(message("n,,^auth=Bearer " + "x".repeat(70_000) + "^^")))
                .hasMessageContaining("64 KiB");
    }

    @ParameterizedTest
    @CsvSource({"0, 0, 0", "5, 0, 5", "0, 7, 7", "5, 7, 5", "9, 7, 7"})
    void aSessionEndsWithItsCredentialOrItsLimit(long lifetime, long limit, long session) {
        assertThat(new Admission(Principal.ANONYMOUS, lifetime, false, Admission.Revocation.NONE).sessionMillis(limit))
                .isEqualTo(session);
    }

    private static ClientAuthenticator client(String token, Runnable onRefusal) {
        var client = new OAuthBearerClientAuthenticator(
                () -> completedFuture(new AccessToken(token, 0, Map.of("pool", "a=b"))), onRefusal);
        client.prepare();
        return client;
    }

    private static Bytes message(String text) {
        return SaslTokens.of(text.replace('^', '\1'));
    }
}
