package io.rookery.config.group;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.config.ConfigChange;
import io.rookery.api.config.ConfigEdit;
import io.rookery.api.config.GroupRule;
import io.rookery.api.route.Caller;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.registry.MemoryRegistry;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.registry.configs.GroupConfigStore;
import io.rookery.runtime.Simulation;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.GroupSettings;
import io.rookery.settings.ResolvedGroupSettings;
import io.rookery.settings.Setting;
import io.rookery.settings.SettingsInForce;
import io.rookery.settings.StoredSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What modules see of groups' settings. */
class GroupSettingsCacheTest {
    private static final Setting<Integer> SESSION = GroupSettings.CONSUMER_SESSION_TIMEOUT_MS;
    private static final BrokerSettings FILE = BrokerSettings.of(Map.of("zookeeper.connect", "localhost:2181"));

    private final Simulation simulation = new Simulation(1);
    private final MemoryZooKeeper zooKeeper = new MemoryZooKeeper(simulation);
    private final MemoryRegistry session = zooKeeper.connect();
    private final GroupConfigStore elsewhere = new GroupConfigStore(zooKeeper.connect());
    private final SettingsInForce broker = new SettingsInForce(FILE);
    private final Executor workers = simulation.newScheduler().workers();
    private final GroupSettingsCache cache = new GroupSettingsCache(session, broker, workers);
    private int changes;

    @BeforeEach
    void start() {
        simulation.resultOf(new ClusterStore(session).createBasePaths());
        store("early", 46_000);
        simulation.resultOf(cache.start());
        cache.onChange(() -> changes++);
    }

    @Test
    void changesOfAGroupAndOfTheBrokerAreHeardAndOtherGroupsStayTheSameObjects() {
        ResolvedGroupSettings early = cache.of("early");
        assertThat(early.get(SESSION)).isEqualTo(46_000);

        store("g", 50_000);
        simulation.runFor(100);
        simulation.resultOf(cache.latest("g"));
        assertThat(cache.of("g").get(SESSION)).isEqualTo(50_000);
        assertThat(cache.of("early")).isSameAs(early);
        assertThat(changes).isEqualTo(1);

        broker.replace(FILE.with(new StoredSettings(Map.of(), Map.of("group.consumer.assignment.interval.ms", "5"))));
        simulation.runFor(100);
        assertThat(List.of("g", "other"))
                .allMatch(id -> cache.of(id).get(GroupSettings.CONSUMER_ASSIGNMENT_INTERVAL_MS) == 5);
        assertThat(changes).isEqualTo(2);
    }

    @Test
    void theLatestSettingsDoNotWaitForANoticeNorShareAnEarlierReading() {
        CompletionStage<ResolvedGroupSettings> earlier = cache.latest("g");
        zooKeeper.put(
                "/config/groups/g",
                "{\"version\":1,\"group\":\"g\",\"config\":{\"consumer.session.timeout.ms\":\"50000\"}}");
        assertThat(cache.of("g").get(SESSION)).isEqualTo(45_000);

        assertThat(simulation.resultOf(cache.latest("g")).get(SESSION)).isEqualTo(50_000);
        assertThat(cache.of("g").get(SESSION)).isEqualTo(50_000);
        assertThat(earlier).isDone();
    }

    @Test
    void withoutZooKeeperTheLatestSettingsWaitAndAreNotTheDefaults() {
        session.cutOff();
        store("g", 50_000);
        CompletionStage<ResolvedGroupSettings> latest = cache.latest("g");
        simulation.runFor(2000);
        assertThat(latest).isNotDone();

        session.heal();

        assertThat(simulation.resultOf(latest).get(SESSION)).isEqualTo(50_000);
    }

    @Test
    void aBrokenZnodeFailsOnlyItsOwnGroupWhichKeepsWhatItHad() {
        zooKeeper.put("/config/groups/early", "{");

        CompletionStage<ResolvedGroupSettings> broken = cache.latest("early");
        simulation.resultOf(cache.latest("other"));

        assertThat(broken).isCompletedExceptionally();
        assertThat(cache.of("early").get(SESSION)).isEqualTo(46_000);
    }

    @Test
    void aRuleSeesEachChangeBeforeItIsStoredAndCanRefuseIt() {
        var verdict = new CompletableFuture<Void>();
        List<GroupRule.Change> seen = new ArrayList<>();
        cache.addRule(change -> {
            seen.add(change);
            return verdict;
        });
        var caller = new Caller(null, null, null, null);
        var edit = new ConfigEdit(ConfigEdit.Kind.SET, SESSION.name(), "50000");

        CompletionStage<Void> altered = new GroupResource("early", FILE, elsewhere, cache.rules(), workers)
                .alter(caller, new ConfigChange(List.of(edit), false, false));
        simulation.runFor(100);
        verdict.completeExceptionally(new ApiException(ErrorCode.TOPIC_AUTHORIZATION_FAILED, "No."));
        simulation.runFor(100);

        assertThat(altered).isCompletedExceptionally();
        assertThat(seen).singleElement().satisfies(change -> {
            assertThat(change.caller()).isSameAs(caller);
            assertThat(List.of(change.before().get(SESSION), change.after().get(SESSION)))
                    .containsExactly(46_000, 50_000);
        });
        assertThat(simulation.resultOf(cache.latest("early")).get(SESSION)).isEqualTo(46_000);
    }

    private void store(String groupId, int sessionMillis) {
        simulation.resultOf(elsewhere.update(
                groupId, before -> completedFuture(Map.of(SESSION.name(), String.valueOf(sessionMillis)))));
    }
}
