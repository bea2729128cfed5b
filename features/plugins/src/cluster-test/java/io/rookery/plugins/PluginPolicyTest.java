package io.rookery.plugins;

import static io.rookery.plugins.SamplePlugins.METRICS;
import static io.rookery.plugins.SamplePlugins.SEEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.MetadataResponse;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PluginPolicyTest {
    private final SimulatedCluster cluster = new SimulatedCluster(5)
            .with("default.replication.factor", 1)
            .with("min.insync.replicas", 1)
            .with("num.partitions", 2)
            .with("create.topic.policy.class.name", SamplePlugins.Policy.class.getName())
            .with("alter.config.policy.class.name", SamplePlugins.Policy.class.getName());
    private final SimulatedClient client = cluster.newClient();

    @BeforeEach
    void reset() {
        SamplePlugins.reset();
    }

    @Test
    void aPolicySeesEachSoundTopicWithItsDefaultsAndRefusesItAlone() {
        cluster.start(1);
        var topics = Stream.of("good", "bad", "broken", "no/name")
                .map(name -> CreateTopicsRequest.Topic.builder()
                        .name(name)
                        .numPartitions(-1)
                        .replicationFactor((short) -1)
                        .build())
                .toList();

        var answers = client.call(
                        1, CreateTopicsRequest.builder().topics(topics).build())
                .topics();
        client.create("placed", List.of(1), "retention.ms=5");

        assertThat(answers)
                .extracting(topic -> topic.name() + " " + topic.errorCode())
                .containsExactlyInAnyOrder(
                        "good NONE",
                        "bad POLICY_VIOLATION",
                        "broken UNKNOWN_SERVER_ERROR",
                        "no/name INVALID_TOPIC_EXCEPTION");
        assertThat(answers.toString()).contains("No bad names").doesNotContain("hunter2");
        assertThat(SEEN)
                .containsExactlyInAnyOrder(
                        "good 2 1 null {}",
                        "bad 2 1 null {}",
                        "broken 2 1 null {}",
                        "placed null null {0=[1]} {retention.ms=5}");
        assertThat(cluster.zooKeeper.text("/brokers/topics/bad")).isEmpty();
    }

    @Test
    void aFirstUseIsPolicedToo() {
        cluster.start(1);
        var topics = Stream.of("good", "bad")
                .map(name -> new MetadataRequest.Topic(Uuid.ZERO, name))
                .toList();

        assertThat(client.call(
                                1,
                                MetadataRequest.builder()
                                        .topics(topics)
                                        .allowAutoTopicCreation(true)
                                        .build())
                        .topics())
                .extracting(MetadataResponse.Topic::errorCode)
                .containsExactly(ErrorCode.LEADER_NOT_AVAILABLE, ErrorCode.POLICY_VIOLATION);
        assertThat(cluster.zooKeeper.text("/brokers/topics/good")).isPresent();
        assertThat(cluster.zooKeeper.text("/brokers/topics/bad")).isEmpty();
    }

    @Test
    void aChangeIsStoredOnlyIfThePolicyPassesIt() {
        cluster.start(1);
        client.create("orders", List.of(1));
        SEEN.clear();

        assertThat(alter(2, "orders", "retention.ms", "soon")).isEqualTo(ErrorCode.INVALID_CONFIG);
        assertThat(alter(2, "orders", "retention.ms", "7")).isEqualTo(ErrorCode.NONE);
        assertThat(alter(2, "orders", "retention.ms", "-1")).isEqualTo(ErrorCode.POLICY_VIOLATION);
        assertThat(alter(4, "", "log.retention.ms", null)).isEqualTo(ErrorCode.NONE);

        assertThat(SEEN)
                .containsExactly("TOPIC {retention.ms=7}", "TOPIC {retention.ms=-1}", "BROKER {log.retention.ms=null}");
        assertThat(cluster.zooKeeper.text("/config/topics/orders").orElseThrow())
                .contains("\"7\"");
    }

    @Test
    void aPluginThatCannotBeLoadedOrSetUpStopsTheStart() {
        cluster.with(1, "sample.password", "hunter2").with(2, "client.quota.callback.class", "com.example.Gone");

        assertThatThrownBy(() -> cluster.start(1))
                .hasMessageContaining("Cannot log in with [hidden]")
                .hasMessageNotContaining("hunter2");
        assertThatThrownBy(() -> cluster.start(2))
                .hasMessageContaining("com.example.Gone, which client.quota.callback.class names: no jar has");
    }

    @Test
    void aReporterFollowsTheMetricsUntilItIsSwitchedOff() {
        cluster.with("metric.reporters", "com.example.Gone," + SamplePlugins.Reporter.class.getName())
                .start(1);
        TopicPartition orders = client.create("orders", List.of(1));
        cluster.awaitLeader(orders, 1);
        client.produce(1, orders, 1, "a");
        cluster.simulation.runFor(11_000);

        assertThat(METRICS.get("rookery_leaders{}").metricValue()).isEqualTo(1.0);
        assertThat(METRICS.get("rookery_topic_received_records_total{topic=orders}")
                        .metricValue())
                .isEqualTo(1.0);
        assertThat(alter(4, "1", "metric.reporters", "com.example.Other")).isEqualTo(ErrorCode.INVALID_REQUEST);
        assertThat(alter(4, "1", "metric.reporters", "")).isEqualTo(ErrorCode.NONE);
        cluster.runUntil(() -> SEEN.contains("closed"));
    }

    private ErrorCode alter(int type, String name, String key, String value) {
        var edit = new IncrementalAlterConfigsRequest.Config(key, (byte) (value == null ? 1 : 0), value);
        var resource = new IncrementalAlterConfigsRequest.Resource((byte) type, name, List.of(edit));
        return client.call(1, new IncrementalAlterConfigsRequest(List.of(resource), false))
                .responses()
                .get(0)
                .errorCode();
    }
}
