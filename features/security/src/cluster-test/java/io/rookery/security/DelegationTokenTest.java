package io.rookery.security;

import static io.rookery.protocol.ErrorCode.DELEGATION_TOKEN_AUTHORIZATION_FAILED;
import static io.rookery.protocol.ErrorCode.DELEGATION_TOKEN_AUTH_DISABLED;
import static io.rookery.protocol.ErrorCode.DELEGATION_TOKEN_EXPIRED;
import static io.rookery.protocol.ErrorCode.DELEGATION_TOKEN_NOT_FOUND;
import static io.rookery.protocol.ErrorCode.DELEGATION_TOKEN_OWNER_MISMATCH;
import static io.rookery.protocol.ErrorCode.DELEGATION_TOKEN_REQUEST_NOT_ALLOWED;
import static io.rookery.protocol.ErrorCode.INVALID_PRINCIPAL_TYPE;
import static io.rookery.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.network.sasl.ClientAuthenticator;
import io.rookery.network.sasl.Plain;
import io.rookery.network.sasl.Scram;
import io.rookery.network.sasl.ScramClientAuthenticator;
import io.rookery.network.sasl.TokenLogins;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.SaslMechanism;
import io.rookery.protocol.message.CreateDelegationTokenRequest;
import io.rookery.protocol.message.CreateDelegationTokenResponse;
import io.rookery.protocol.message.DescribeDelegationTokenRequest;
import io.rookery.protocol.message.DescribeDelegationTokenResponse;
import io.rookery.protocol.message.ExpireDelegationTokenRequest;
import io.rookery.protocol.message.RenewDelegationTokenRequest;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.registry.configs.UserStore;
import io.rookery.runtime.Simulation;
import io.rookery.security.login.StoredCredentials;
import io.rookery.simulator.SimulatedCluster;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DelegationTokenTest {
    private static final String TOKENS = "/delegation_token/tokens";

    private final LoginCluster logins = new LoginCluster();
    private final Simulation simulation = logins.simulation;
    private final MemoryZooKeeper zooKeeper = logins.cluster.zooKeeper;
    private final SimulatedCluster cluster = logins.cluster
            .with("delegation.token.secret.key", "the-secret")
            .with("delegation.token.expiry.time.ms", 10_000)
            .with("delegation.token.expiry.check.interval.ms", 20_000)
            .with("sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-256")
            .with(
                    "listener.name.out.plain.sasl.jaas.config",
                    LoginCluster.MODULES + "plain.PlainLoginModule required user_ann=a user_bob=a user_eve=a;");

    @AfterEach
    void close() {
        logins.close();
    }

    @Test
    void aTokenLogsInOnEveryBrokerAsItsOwnerUntilItIsExpired() {
        cluster.start(1, 2);
        CreateDelegationTokenResponse token = create("ann", null);
        simulation.runFor(100);
        var opened = new AtomicInteger();
        RequestChannel job = logins.connect(2, SaslMechanism.SCRAM_SHA_256, () -> {
            opened.incrementAndGet();
            return tokenLogin(token.tokenId(), token.hmac());
        });
        assertThat(logins.isServed(job)).isTrue();
        assertThat(logsIn(2, token.tokenId(), Bytes.wrap(new byte[64]))).isFalse();
        assertThat(logins.isServed(logins.connect(
                        2,
                        SaslMechanism.SCRAM_SHA_256,
                        () -> new ScramClientAuthenticator(
                                Scram.SHA_256, token.tokenId(), password(token.hmac()), simulation.random()))))
                .as("as a user's password")
                .isFalse();

        assertThat(expire("ann", token, -1)).isEqualTo(NONE);
        simulation.runFor(100);

        assertThat(logins.isServed(job)).isFalse();
        assertThat(opened)
                .as("the open connection was closed, and another was refused")
                .hasValue(2);
        assertThat(zooKeeper.children(TOKENS)).isEmpty();
        assertThat(expire("ann", token, -1)).isEqualTo(DELEGATION_TOKEN_NOT_FOUND);
        assertThat(logins.log())
                .contains(
                        "change principal='User:ann' host=user listener=OUT request=CREATE_DELEGATION_TOKEN token='"
                                + token.tokenId() + "' owner='User:ann' renewers='[]' expires=",
                        "request=EXPIRE_DELEGATION_TOKEN token='" + token.tokenId() + "' expires=",
                        "reason='unknown or expired delegation token'")
                .doesNotContain(password(token.hmac()), "the-secret");
    }

    @Test
    void deletingAUserClosesItsOwnConnectionsAndLeavesItsTokens() {
        var users = new StoredCredentials(new UserStore(zooKeeper.connect()));
        cluster.start(1);
        simulation.resultOf(users.alter(
                "ann", Map.of(Scram.SHA_256, Optional.of(Scram.SHA_256.credential("a", 4096, simulation.random())))));
        simulation.runFor(100);
        RequestChannel own = logins.connect(
                1,
                SaslMechanism.SCRAM_SHA_256,
                () -> new ScramClientAuthenticator(Scram.SHA_256, "ann", "a", simulation.random()));
        CreateDelegationTokenResponse token = logins.call(own, CreateDelegationTokenRequest.DEFAULT);

        simulation.resultOf(users.alter("ann", Map.of(Scram.SHA_256, Optional.empty())));
        simulation.runFor(100);

        assertThat(logins.isServed(own)).isFalse();
        assertThat(logsIn(1, token.tokenId(), token.hmac())).isTrue();
    }

    @Test
    void aTokenCannotMakeRenewOrReadTokens() {
        cluster.start(1);
        CreateDelegationTokenResponse token = create("ann", null);
        RequestChannel job = withToken(1, token.tokenId(), token.hmac());

        assertThat(codesOfAllFour(job, token.hmac())).containsOnly(DELEGATION_TOKEN_REQUEST_NOT_ALLOWED);
        assertThat(logins.log())
                .contains(
                        "principal='User:ann' host=user listener=OUT request=RENEW_DELEGATION_TOKEN token='' reason=");
    }

    @Test
    void withoutTheSecretTokensAreOffAndLeaveNoZnode() {
        cluster.without("delegation.token.secret.key").start(1);

        assertThat(codesOfAllFour(as("ann", 1), Bytes.EMPTY)).containsOnly(DELEGATION_TOKEN_AUTH_DISABLED);
        assertThat(logsIn(1, "any", Bytes.wrap(new byte[1]))).isFalse();
        assertThat(zooKeeper.text("/delegation_token")).isEmpty();
    }

    @Test
    void aRenewerKeepsATokenAliveAndTheControllerDeletesItAfterwards() {
        cluster.start(1, 2);
        CreateDelegationTokenResponse token = create("ann", null, "User:bob");
        RequestChannel job = withToken(1, token.tokenId(), token.hmac());
        assertThat(logins.isServed(job)).isTrue();

        assertThat(renew("eve", token)).isEqualTo(DELEGATION_TOKEN_OWNER_MISMATCH);
        assertThat(expire("eve", token, -1)).isEqualTo(DELEGATION_TOKEN_OWNER_MISMATCH);
        for (int renewal = 0; renewal < 3; renewal++) {
            simulation.runFor(8500);
            assertThat(renew("bob", token)).isEqualTo(NONE);
            simulation.runFor(100);
            assertThat(logins.isServed(job)).isTrue();
        }
        simulation.runFor(10_000);

        assertThat(logins.isServed(job)).isFalse();
        assertThat(renew("bob", token)).isEqualTo(DELEGATION_TOKEN_EXPIRED);
        simulation.runFor(20_000);
        assertThat(zooKeeper.children(TOKENS)).isEmpty();
        assertThat(described("ann", null)).isEmpty();
    }

    @Test
    void anExpiryThatIsBroughtForwardEndsOpenSessions() {
        cluster.start(1);
        CreateDelegationTokenResponse token = create("ann", null);
        RequestChannel job = withToken(1, token.tokenId(), token.hmac());
        assertThat(logins.isServed(job)).isTrue();

        expire("ann", token, 1000);
        assertThat(logins.isServed(job)).isTrue();
        simulation.runFor(1100);

        assertThat(logins.isServed(job)).isFalse();
    }

    @Test
    void aclsDecideWhoMakesAndSeesOthersTokens() {
        allow("User/User:ann", "bob", "CreateTokens");
        allow("User/Group:ann", "bob", "CreateTokens");
        allow("User/User:bob", "eve", "DescribeTokens");
        cluster.with("authorizer.class.name", "kafka.security.authorizer.AclAuthorizer")
                .with("super.users", "User:ANONYMOUS")
                .start(1);

        assertThat(create("eve", "User:ann").errorCode()).isEqualTo(DELEGATION_TOKEN_AUTHORIZATION_FAILED);
        assertThat(create("bob", "Group:ann").errorCode()).isEqualTo(INVALID_PRINCIPAL_TYPE);
        assertThat(create("bob", null, "Group:ops").errorCode()).isEqualTo(INVALID_PRINCIPAL_TYPE);
        String forAnn = create("bob", "User:ann").tokenId();
        String anns = create("ann", null).tokenId();
        String bobs = create("bob", null, "User:ann").tokenId();

        assertThat(described("ann", null)).containsExactlyInAnyOrder(forAnn, anns, bobs);
        assertThat(described("bob", null)).containsExactlyInAnyOrder(forAnn, bobs);
        assertThat(described("eve", null)).containsExactly(bobs);
        assertThat(described("ann", List.of("bob"))).containsExactlyInAnyOrder(forAnn, bobs);
        assertThat(described("ann", List.of())).isEmpty();
        allow("DelegationToken/" + anns, "eve", "Describe");
        zooKeeper.put("/kafka-acl-changes/acl_changes_0000000000", "DELEGATION_TOKEN:" + anns);
        simulation.runFor(100);
        assertThat(described("eve", null)).containsExactlyInAnyOrder(anns, bobs);
        assertThat(logins.log()).contains("operation=CREATE_TOKENS resource=USER name='User:ann'");
    }

    @Test
    void followsKafkasTokensUnderTheOlderNameOfTheSecret() {
        String id = "AAAAAAAAAAEAAAAAAAAAAg";
        Bytes hmac = Bytes.wrap(Base64.getDecoder()
                .decode("QXW+IqMMFnMPxBRxqI27OgguZI+90Yk/7YqOpHfIMf5StMnJTUEywdM6TfJ3MdtMvnCJGUdyQzXIMkiQqNr5Sg=="));
        long end = simulation.wallMillis() + 600_000;
        String json =
                "{'version':1,'tokenId':'%s','owner':'User%%3Aann','renewers':[],'issueTimestamp':1,'expiryTimestamp':%d,'maxTimestamp':%d}"
                        .formatted(id, end, end)
                        .replace('\'', '"');
        zooKeeper.put(TOKENS + "/" + id, json);
        zooKeeper.put(TOKENS + "/damaged", "{");
        cluster.without("delegation.token.secret.key")
                .with("delegation.token.master.key", "the-secret")
                .start(1);
        assertThat(logsIn(1, id, hmac)).isTrue();

        zooKeeper.delete(TOKENS + "/" + id);
        zooKeeper.put("/delegation_token/token_changes/token_change_1000000000", id);
        simulation.runFor(100);
        assertThat(logsIn(1, id, hmac)).isFalse();

        // Its notice is still on its way.
        zooKeeper.put(TOKENS + "/" + id, json);
        assertThat(logins.call(as("ann", 1), new RenewDelegationTokenRequest(hmac, -1))
                        .errorCode())
                .isEqualTo(NONE);
    }

    @Test
    void aRestoreBringsTokensBackAndTheNewestCopyDecidesWhich() {
        cluster.with("delegation.token.expiry.time.ms", 600_000).start(1, 2);
        CreateDelegationTokenResponse kept = create("ann", null);
        CreateDelegationTokenResponse revoked = create("ann", null);
        cluster.settle();
        cluster.stop(2);
        CreateDelegationTokenResponse late = create("ann", null);
        expire("ann", revoked, -1);
        // A copy takes a deletion only once it has lasted a few seconds.
        simulation.runFor(10_000);
        cluster.stop(1);
        zooKeeper.wipe();
        simulation.resultOf(cluster.restore(cluster.metadataCopy(2).orElseThrow()));

        cluster.start(2);
        assertThat(logsIn(2, revoked.tokenId(), revoked.hmac())).isTrue();
        cluster.start(1);
        simulation.runFor(100);

        assertThat(Stream.of(kept, late, revoked).map(token -> logsIn(2, token.tokenId(), token.hmac())))
                .containsExactly(true, true, false);
    }

    private void allow(String resource, String user, String operation) {
        zooKeeper.put(
                "/kafka-acl/" + resource,
                "{'version':1,'acls':[{'principal':'User:%s','permissionType':'Allow','operation':'%s','host':'*'}]}"
                        .formatted(user, operation)
                        .replace('\'', '"'));
    }

    private RequestChannel as(String user, int broker) {
        return logins.connect(broker, SaslMechanism.PLAIN, () -> Plain.client(user, "a"));
    }

    private CreateDelegationTokenResponse create(String user, @Nullable String owner, String... renewers) {
        return logins.call(
                as(user, 1),
                new CreateDelegationTokenRequest(
                        owner == null ? null : owner.split(":")[0],
                        owner == null ? null : owner.split(":")[1],
                        Stream.of(renewers)
                                .map(name -> new CreateDelegationTokenRequest.Renewer(
                                        name.split(":")[0], name.split(":")[1]))
                                .toList(),
                        -1));
    }

    private ErrorCode renew(String user, CreateDelegationTokenResponse token) {
        return logins.call(as(user, 2), new RenewDelegationTokenRequest(token.hmac(), -1))
                .errorCode();
    }

    private ErrorCode expire(String user, CreateDelegationTokenResponse token, long afterMillis) {
        return logins.call(as(user, 1), new ExpireDelegationTokenRequest(token.hmac(), afterMillis))
                .errorCode();
    }

    private List<String> described(String user, @Nullable List<String> owners) {
        var request = new DescribeDelegationTokenRequest(
                owners == null
                        ? null
                        : owners.stream()
                                .map(name -> new DescribeDelegationTokenRequest.Owner("User", name))
                                .toList());
        return logins.call(as(user, 1), request).tokens().stream()
                .map(DescribeDelegationTokenResponse.Token::tokenId)
                .toList();
    }

    private List<ErrorCode> codesOfAllFour(RequestChannel channel, Bytes hmac) {
        return List.of(
                logins.call(channel, CreateDelegationTokenRequest.DEFAULT).errorCode(),
                logins.call(channel, new RenewDelegationTokenRequest(hmac, -1)).errorCode(),
                logins.call(channel, new ExpireDelegationTokenRequest(hmac, -1)).errorCode(),
                logins.call(channel, DescribeDelegationTokenRequest.DEFAULT).errorCode());
    }

    private boolean logsIn(int broker, String id, Bytes hmac) {
        return logins.isServed(withToken(broker, id, hmac));
    }

    private RequestChannel withToken(int broker, String id, Bytes hmac) {
        return logins.connect(broker, SaslMechanism.SCRAM_SHA_256, () -> tokenLogin(id, hmac));
    }

    private ClientAuthenticator tokenLogin(String id, Bytes hmac) {
        return TokenLogins.of(Scram.SHA_256, id, password(hmac), simulation.random());
    }

    private static String password(Bytes hmac) {
        return Base64.getEncoder().encodeToString(hmac.toArray());
    }
}
