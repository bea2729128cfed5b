package io.rookery.config.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.ListConfigResourcesRequest;
import io.rookery.protocol.message.ListConfigResourcesResponse;
import io.rookery.runtime.Stages;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.GuardedCluster;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Groups' settings through the config APIs. The answers are those of Kafka 4.4. */
class GroupConfigsTest {
    private static final byte GROUP = 32;
    private static final String EARLIEST = " set:share.auto.offset.reset=earliest";

    private final SimulatedCluster cluster = new SimulatedCluster(1);
    private final ConfigClient configs = new ConfigClient(cluster);

    @Test
    void aValueIsDescribedAtOnceByEveryBrokerWithItsSynonyms() {
        cluster.with("group.share.heartbeat.interval.ms", 6000).start(1, 2);
        configs.alter(1, "edit broker - set:group.share.assignment.interval.ms=500");
        configs.alter(1, "edit group g set:share.heartbeat.interval.ms=7000" + EARLIEST);

        assertThat(configs.call(
                                2,
                                "describe group g share.heartbeat.interval.ms,share.auto.offset.reset,share.assignment.interval.ms,consumer.session.timeout.ms,errors.deadletterqueue.topic.name")
                        .lines()
                        .map(String::strip))
                .containsExactly(
                        "NONE",
                        "consumer.session.timeout.ms=45000 DEFAULT [group.consumer.session.timeout.ms=45000 DEFAULT]",
                        "errors.deadletterqueue.topic.name= DEFAULT [errors.deadletterqueue.topic.name= DEFAULT]",
                        "share.assignment.interval.ms=500 DYNAMIC_CLUSTER [group.share.assignment.interval.ms=500 DYNAMIC_CLUSTER, group.share.assignment.interval.ms=1000 DEFAULT]",
                        "share.auto.offset.reset=earliest GROUP [share.auto.offset.reset=earliest GROUP, share.auto.offset.reset=latest DEFAULT]",
                        "share.heartbeat.interval.ms=7000 GROUP [share.heartbeat.interval.ms=7000 GROUP, group.share.heartbeat.interval.ms=6000 STATIC_BROKER, group.share.heartbeat.interval.ms=5000 DEFAULT]");
        assertThat(configs.call(1, "edit broker - set:group.share.assignment.interval.ms=15001"))
                .isEqualTo("INVALID_REQUEST");
    }

    @Test
    void aChangeIsWholeOrNothingAndTheLastDeletionTakesTheZnode() {
        cluster.start(1);
        configs.alter(1, "edit? group g" + EARLIEST);
        assertThat(configs.call(1, "edit group g set:share.delivery.count.limit=1" + EARLIEST))
                .isEqualTo("INVALID_CONFIG");
        assertThat(configs.call(1, "edit group -" + EARLIEST)).isEqualTo("INVALID_REQUEST");
        configs.alter(1, "edit group g delete:share.auto.offset.reset");
        assertThat(listed(1, GROUP)).isEmpty();

        configs.alter(1, "edit group g" + EARLIEST);
        configs.alter(1, "replace group g share.delivery.count.limit=3");
        assertThat(cluster.zooKeeper.text("/config/groups/g"))
                .contains("{\"version\":1,\"group\":\"g\",\"config\":{\"share.delivery.count.limit\":\"3\"}}");

        configs.alter(1, "edit group g delete:share.delivery.count.limit");
        assertThat(cluster.zooKeeper.children("/config/groups")).isEmpty();
    }

    @Test
    void changesThroughTwoBrokersAtOnceBothCount() {
        cluster.start(1, 2);
        var first = configs.start(1, "edit group g" + EARLIEST);
        var second = configs.start(2, "edit group g set:share.delivery.count.limit=3");

        assertThat(cluster.simulation.resultOf(Stages.all(List.of(first, second))))
                .containsOnly(List.of(ApiError.NONE));
        assertThat(cluster.zooKeeper.text("/config/groups/g").orElseThrow()).contains("earliest", "limit");
    }

    @Test
    void anyGroupIdKeepsItsSettingsThroughARestoreOfZooKeeper() {
        List<String> ids = List.of(
                ".",
                "..",
                "%2E",
                "a/clients",
                "<default>",
                "\u0001\n\uD83D\uDE00",
                "x".repeat(30_000),
                "x".repeat(30_001));
        cluster.start(1);
        ids.forEach(id -> configs.alter(1, "edit group " + id + EARLIEST));
        cluster.settle();

        cluster.zooKeeper.wipe();
        cluster.kill(1);
        cluster.simulation.resultOf(cluster.restore(cluster.metadataCopy(1).orElseThrow()));
        cluster.start(1);

        assertThat(listed(1, GROUP))
                .containsExactlyInAnyOrderElementsOf(
                        ids.stream().map(id -> "32:" + id).toList());
        var again = new ConfigClient(cluster);
        assertThat(ids)
                .allMatch(id -> again.value(1, "group " + id + " share.auto.offset.reset")
                        .equals("earliest GROUP"));
    }

    @Test
    void pastTheLimitOnlyGroupsThatHaveSettingsCanChange() {
        cluster.with("rookery.max.configured.groups", 1).start(1);
        configs.alter(1, "edit group g" + EARLIEST);

        assertThat(configs.outcome(1, "edit group h" + EARLIEST).message()).contains("rookery.max.configured.groups");
        configs.alter(1, "edit group g set:share.delivery.count.limit=3");
    }

    @Test
    void whatHasSettingsIsListedByType() {
        cluster.with("default.replication.factor", 1).start(1, 2);
        configs.client().create("t", List.of(1));
        configs.alter(2, "edit group g" + EARLIEST);

        assertThat(listed(1)).containsExactly("2:t", "4:1", "4:2", "8:1", "8:2", "32:g");
        assertThat(listed(1, (byte) 16)).isEmpty();
        assertThat(configs.client()
                        .call(1, ListConfigResourcesRequest.DEFAULT, 0)
                        .configResources())
                .isEmpty();
        assertThat(configs.client()
                        .call(1, new ListConfigResourcesRequest(List.of((byte) 3)))
                        .errorCode())
                .isEqualTo(ErrorCode.UNSUPPORTED_VERSION);
    }

    @Test
    void theAclsOfTheGroupDecide() {
        var guarded = new GuardedCluster().start(1);
        var guest = new ConfigClient(guarded.cluster, guarded.guest);
        guarded.add("ALLOW DESCRIBE_CONFIGS GROUP g", "ALLOW ALTER_CONFIGS GROUP h");

        assertThat(guest.call(1, "describe group g")).startsWith("NONE");
        assertThat(guest.call(1, "describe group other")).isEqualTo("GROUP_AUTHORIZATION_FAILED");
        assertThat(guest.call(1, "edit group g" + EARLIEST)).isEqualTo("GROUP_AUTHORIZATION_FAILED");
        assertThat(guest.call(1, "edit group h" + EARLIEST)).isEqualTo("NONE");
    }

    private List<String> listed(int broker, Byte... types) {
        ListConfigResourcesResponse answer =
                cluster.newClient().call(broker, new ListConfigResourcesRequest(List.of(types)));
        assertThat(answer.errorCode()).isEqualTo(ErrorCode.NONE);
        return answer.configResources().stream()
                .map(resource -> resource.resourceType() + ":" + resource.resourceName())
                .toList();
    }
}
