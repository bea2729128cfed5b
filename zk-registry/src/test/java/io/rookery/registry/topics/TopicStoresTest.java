package io.rookery.registry.topics;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.MemoryRegistry;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.runtime.Simulation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TopicStoresTest {
    private static final Uuid ID = Uuid.parse("q3XzT0d5S8mJ1vUuR9bHkw");

    private final Simulation simulation = new Simulation(1);
    private final MemoryZooKeeper zooKeeper = new MemoryZooKeeper(simulation);
    private final MemoryRegistry registry = zooKeeper.connect();
    private final BatchWriter writer = BatchWriter.unfenced(registry);
    private final TopicStore topics = new TopicStore(registry);
    private final ConfigStore configs = new ConfigStore(registry);
    private final List<String> heard = new ArrayList<>();

    @BeforeEach
    void createBasePaths() {
        simulation.resultOf(new ClusterStore(registry).createBasePaths());
    }

    private Set<String> create(Uuid id, Map<String, String> overrides) {
        var topic = new NewTopic("orders", TopicLayout.of(id, List.of(List.of(1, 2), List.of(2, 1))), overrides);
        return simulation.resultOf(topics.create(List.of(topic), writer));
    }

    private void watchConfigs() {
        simulation.resultOf(configs.watch(new ConfigStore.Listener() {
            @Override
            public void changed(List<ConfigEntity> entities) {
                entities.forEach(entity -> heard.add(entity.toString()));
            }

            @Override
            public void anyMayHaveChanged() {
                heard.add("any");
            }
        }));
    }

    private void putNotice(int number, String json) {
        zooKeeper.put("/config/changes/config_change_%010d".formatted(number), json);
        simulation.runReady();
    }

    @Test
    void newTopicReplacesALeftoverConfigButNotARivals() {
        zooKeeper.put("/config/topics/orders", "{\"version\":1,\"config\":{\"left\":\"over\"}}");

        assertThat(create(ID, Map.of("retention.ms", "5"))).containsExactly("orders");
        assertThat(create(new Uuid(1, 1), Map.of("retention.ms", "6"))).isEmpty();

        assertThat(zooKeeper.text("/brokers/topics/orders")).contains("""
                {"version":3,"topic_id":"q3XzT0d5S8mJ1vUuR9bHkw","partitions":{"0":[1,2],"1":[2,1]},\
                "adding_replicas":{},"removing_replicas":{}}""");
        assertThat(simulation.resultOf(configs.read(ConfigEntity.topic("orders"))))
                .isEqualTo(Map.of("retention.ms", "5"));
        assertThat(simulation.resultOf(configs.read(ConfigEntity.topic("absent"))))
                .isEqualTo(ConfigStore.KEEP_EVERYTHING);
        assertThat(simulation.resultOf(topics.readId("orders"))).contains(ID);
        assertThat(simulation.resultOf(topics.readId("absent"))).isEmpty();
    }

    @Test
    void firstStateIsWrittenAlsoWhereKafkaLeftOnlyItsParent() {
        create(ID, Map.of());
        zooKeeper.put("/brokers/topics/orders/partitions/1", "");
        var states = new PartitionStateStore(registry, writer);
        var state = new PartitionState(2, 0, List.of(2), true, 4, 0, new LeaderEligibility(2, Map.of(2, 17L, 3, 12L)));
        List<TopicPartition> partitions = List.of(new TopicPartition("orders", 0), new TopicPartition("orders", 1));

        var applied = simulation.resultOf(states.write(partitions.stream()
                .map(id -> new PartitionStateStore.Change(id, state))
                .toList()));

        assertThat(applied).containsExactly(true, true);
        assertThat(zooKeeper.text("/brokers/topics/orders/partitions/1/state")).contains("""
                {"version":1,"leader":2,"leader_epoch":0,"controller_epoch":4,"isr":[2],"leader_recovery_state":1,\
                "rookery":{"min_isr":2,"holders":{"2":17,"3":12}}}""");
        assertThat(simulation.resultOf(states.read(partitions)))
                .map(stored -> stored.orElseThrow().state())
                .containsOnly(state);
    }

    @Test
    void onlyNewNoticesAreHeard() {
        putNotice(0, "{\"version\":2,\"entity_path\":\"topics/before\"}");
        watchConfigs();

        putNotice(1, "{\"version\":2,\"entity_path\":\"topics/orders\"}");
        putNotice(2, "{\"version\":2,\"entity_path\":\"users/alice\"}");
        putNotice(3, "{\"version\":1,\"entity_type\":\"topics\",\"entity_name\":\"old\"}");

        assertThat(heard).containsExactly("topics/orders", "users/alice", "topics/old");
    }

    @Test
    void newSessionOrUnreadableNoticeCallsForAFullReload() {
        watchConfigs();

        registry.expireSession();
        simulation.runReady();
        putNotice(0, "junk");
        putNotice(1, "{\"version\":2,\"entity_path\":\"topics/orders\"}");

        assertThat(heard).containsExactly("any", "any", "topics/orders");
    }
}
