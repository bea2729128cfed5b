package io.rookery.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.acl.AclEntry;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.Permission;
import io.rookery.protocol.acl.ResourcePattern;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.registry.acls.AclStore;
import io.rookery.registry.configs.QuotaEntity;
import io.rookery.registry.configs.QuotaEntity.Name;
import io.rookery.registry.configs.QuotaStore;
import io.rookery.registry.configs.UserStore;
import io.rookery.runtime.Simulation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NameLimitTest {
    private static final String LONGEST = "é".repeat(NameLimit.MAX_BYTES / 2);
    private static final String TOO_LONG = LONGEST + "x";
    private static final Map<String, Optional<Double>> SET = Map.of(QuotaStore.FETCH_RATE, Optional.of(5.0));
    private static final Map<String, Optional<Double>> REMOVE = Map.of(QuotaStore.FETCH_RATE, Optional.empty());
    private static final AclEntry DENIAL =
            new AclEntry("User:eve", AclEntry.ANY_HOST, AclOperation.ALL, Permission.DENY);

    private final Simulation simulation = new Simulation(1);
    private final MemoryZooKeeper zooKeeper = new MemoryZooKeeper(simulation);
    private final Registry registry = zooKeeper.connect();
    private final QuotaStore quotas = new QuotaStore(registry);
    private final UserStore users = new UserStore(registry);
    private final AclStore acls = new AclStore(registry);

    @BeforeEach
    void createFolders() {
        ZnodePaths.BASE.forEach(path -> zooKeeper.put(path, ""));
        List.of("/kafka-acl/Group", "/kafka-acl-changes").forEach(path -> zooKeeper.put(path, ""));
    }

    @Test
    void theLongestNamesAreStored() {
        var entity = new QuotaEntity(Name.of(LONGEST), Name.of(LONGEST));
        resultOf(quotas.update(entity, SET));
        resultOf(users.update(LONGEST, before -> Map.of("SCRAM-SHA-256", "secret")));
        resultOf(acls.update(group(LONGEST), entries -> entries.add(DENIAL)));

        assertThat(resultOf(quotas.read(entity))).isPresent();
        assertThat(resultOf(users.read("SCRAM-SHA-256", List.of(LONGEST)))).containsKey(LONGEST);
        assertThat(resultOf(acls.keys())).containsExactly(group(LONGEST));
    }

    @Test
    void aLongerNameIsRefusedAndLeavesNothing() {
        long zxid = zooKeeper.zxid();

        for (CompletionStage<?> attempt : List.of(
                quotas.update(new QuotaEntity(Name.of(TOO_LONG), Name.NONE), SET),
                quotas.update(new QuotaEntity(Name.of("ann"), Name.of(TOO_LONG)), SET),
                quotas.check(new QuotaEntity(Name.NONE, Name.of(TOO_LONG)), SET),
                users.update(TOO_LONG, before -> Map.of("SCRAM-SHA-256", "secret")),
                acls.update(group(TOO_LONG), entries -> entries.add(DENIAL)))) {
            assertThatThrownBy(() -> resultOf(attempt)).hasMessageContainingAll("4097 bytes", "may have 4096");
        }
        resultOf(quotas.update(new QuotaEntity(Name.of(TOO_LONG), Name.of("app")), REMOVE));

        assertThat(zooKeeper.zxid()).isEqualTo(zxid);
    }

    @Test
    void aLongerUserThatIsStoredCanBeReadChangedAndRemovedForGood() {
        String path = "/config/users/" + Name.of(TOO_LONG).encoded();
        zooKeeper.put(path, "{\"version\":1,\"config\":{\"SCRAM-SHA-256\":\"secret\"}}");
        zooKeeper.put(path + "/clients/app", "{\"version\":1,\"config\":{}}");
        var client = new QuotaEntity(Name.of(TOO_LONG), Name.of("app"));

        resultOf(quotas.update(client, SET));
        assertThat(resultOf(users.read("SCRAM-SHA-256", resultOf(users.names()))))
                .containsOnlyKeys(TOO_LONG);
        resultOf(users.update(TOO_LONG, before -> Map.of()));
        assertThat(resultOf(quotas.read(client))).contains(Map.of(QuotaStore.FETCH_RATE, 5.0));
        resultOf(quotas.update(client, REMOVE));

        assertThat(zooKeeper.text("/config/users")).isPresent();
        assertThat(zooKeeper.children("/config/users")).isEmpty();
    }

    @Test
    void aLongerResourceThatIsStoredCanBeChangedAndDeleted() {
        zooKeeper.put("/kafka-acl/Group/" + TOO_LONG, "{\"version\":1,\"acls\":[]}");

        resultOf(acls.update(group(TOO_LONG), entries -> entries.add(DENIAL)));
        assertThat(resultOf(acls.read(group(TOO_LONG)))).contains(Set.of(DENIAL));
        resultOf(acls.update(group(TOO_LONG), Set::clear));

        assertThat(resultOf(acls.keys())).isEmpty();
    }

    private static ResourcePattern group(String name) {
        return ResourcePattern.literal(ResourceType.GROUP, name);
    }

    private <T> T resultOf(CompletionStage<T> stage) {
        simulation.runReady();
        return stage.toCompletableFuture().getNow(null);
    }
}
