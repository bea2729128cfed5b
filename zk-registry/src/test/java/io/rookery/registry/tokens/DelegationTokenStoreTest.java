package io.rookery.registry.tokens;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Principal;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.runtime.Simulation;
import io.rookery.runtime.Stages;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DelegationTokenStoreTest {
    private static final String ID = "AAAAAAAAAAEAAAAAAAAAAg";
    private static final String PATH = "/delegation_token/tokens/" + ID;
    private static final String NOTICES = "/delegation_token/token_changes";
    private static final DelegationToken TOKEN = new DelegationToken(
            ID,
            Principal.user("CN=a b*,\u00e9"),
            Principal.user("oozie"),
            List.of(Principal.user("r:1")),
            1000,
            2000,
            3000);

    /** What Kafka 3.9.2 writes for that token. */
    private static final String KAFKAS =
            ("{'issueTimestamp':1000,'renewers':['User%3Ar%3A1'],'tokenRequester':'User%3Aoozie',"
                            + "'tokenId':'AAAAAAAAAAEAAAAAAAAAAg','owner':'User%3ACN%3Da%20b%2A%2C%C3%A9','expiryTimestamp':2000,'maxTimestamp':3000,'version':3}")
                    .replace('\'', '"');

    private final Simulation simulation = new Simulation(1);
    private final MemoryZooKeeper zooKeeper = new MemoryZooKeeper(simulation);
    private final DelegationTokenStore store = new DelegationTokenStore(zooKeeper.connect());

    DelegationTokenStoreTest() {
        zooKeeper.put("/delegation_token/tokens", "");
        zooKeeper.put(NOTICES, "");
    }

    @Test
    void writesKafkasBytesAndKafkasNotice() {
        simulation.resultOf(store.create(TOKEN, 1));

        assertThat(zooKeeper.text(PATH)).contains(KAFKAS);
        assertThat(zooKeeper.children(NOTICES)).singleElement().satisfies(name -> {
            assertThat(name).matches("token_change_\\d{10}");
            assertThat(zooKeeper.text(NOTICES + "/" + name)).contains(ID);
        });
        assertThat(simulation.resultOf(store.read(ID))).contains(TOKEN);
    }

    @Test
    void inAnOlderVersionTheOwnerIsTheRequester() {
        zooKeeper.put(PATH, KAFKAS.replace("\"version\":3", "\"version\":1").replace("tokenRequester", "unknown"));

        assertThat(simulation.resultOf(store.read(ID)).orElseThrow().requester())
                .isEqualTo(TOKEN.owner());
    }

    @ParameterizedTest
    @CsvSource({":3}, :4}", "2000, null", "User%3Aoozie, oozie", "%2A, %Z", "AAg, AAh", "}, ''"})
    void aNodeThatCannotBeUnderstoodIsNoToken(String sound, String damaged) {
        zooKeeper.put(PATH, KAFKAS.replace(sound, damaged));

        assertThat(simulation.resultOf(store.read(ID))).isEmpty();
    }

    @Test
    void aRenewalThatRacesWithADeletionDoesNotBringTheTokenBack() {
        zooKeeper.put(PATH, KAFKAS);

        assertRefused(ErrorCode.DELEGATION_TOKEN_NOT_FOUND, store.update(ID, token -> {
            zooKeeper.delete(PATH);
            return Optional.of(token.expiringAt(2500));
        }));

        assertThat(zooKeeper.text(PATH)).isEmpty();
    }

    @Test
    void aDeletionThatRacesWithARenewalIsDecidedAgain() {
        zooKeeper.put(PATH, KAFKAS);

        simulation.resultOf(store.update(ID, token -> {
            zooKeeper.put(PATH, TOKEN.expiringAt(2900).toJson());
            return Optional.of(token).filter(stored -> !stored.hasExpired(2500));
        }));

        assertThat(simulation.resultOf(store.read(ID))).contains(TOKEN.expiringAt(2900));
    }

    @Test
    void usersCannotOutgrowZooKeeperButCanAlwaysRevoke() {
        var crowded =
                new DelegationToken(ID, TOKEN.owner(), TOKEN.owner(), Collections.nCopies(500, TOKEN.owner()), 1, 2, 3);
        assertRefused(ErrorCode.INVALID_REQUEST, store.create(crowded, 1));
        zooKeeper.put(PATH, KAFKAS);
        assertRefused(ErrorCode.POLICY_VIOLATION, store.create(TOKEN, 1));
        for (int notice = 0; notice < DelegationTokenStore.MAX_NOTICES; notice++) {
            zooKeeper.put(NOTICES + "/earlier" + notice, ID);
        }

        assertRefused(ErrorCode.POLICY_VIOLATION, store.update(ID, token -> Optional.of(token.expiringAt(2500))));
        simulation.resultOf(store.update(ID, token -> Optional.empty()));

        assertThat(zooKeeper.text(PATH)).isEmpty();
    }

    private void assertRefused(ErrorCode code, CompletionStage<?> change) {
        Throwable failure = simulation.resultOf(change.handle((done, thrown) -> thrown));
        assertThat(Stages.cause(failure))
                .isInstanceOfSatisfying(
                        ApiException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(code));
    }
}
