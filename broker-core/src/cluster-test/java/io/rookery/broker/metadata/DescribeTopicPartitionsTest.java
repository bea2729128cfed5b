package io.rookery.broker.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.CreateAclsRequest;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.DescribeTopicPartitionsRequest;
import io.rookery.protocol.message.DescribeTopicPartitionsResponse;
import io.rookery.simulator.GuardedCluster;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DescribeTopicPartitionsTest {
    @Test
    void pagesCoverEachPartitionOnceInOrder() {
        SimulatedClient client = new SimulatedCluster(1)
                .with("max.request.partition.size.limit", 2)
                .start(1, 2, 3)
                .newClient();
        client.call(
                client.controller(),
                CreateTopicsRequest.builder()
                        .timeoutMs(5000)
                        .topics(List.of(topic("c", 1), topic("a", 3), topic("b", 1)))
                        .build());

        List<List<String>> pages = new ArrayList<>();
        var request = DescribeTopicPartitionsRequest.builder();
        for (boolean more = true; more; ) {
            DescribeTopicPartitionsResponse page = client.call(1, request.build());
            pages.add(page.topics().stream()
                    .flatMap(topic -> topic.partitions().stream().map(each -> topic.name() + each.partitionIndex()))
                    .toList());
            more = page.nextCursor() != null;
            if (more) {
                request.cursor(new DescribeTopicPartitionsRequest.Cursor(
                        page.nextCursor().topicName(), page.nextCursor().partitionIndex()));
            }
        }

        assertThat(pages).containsExactly(List.of("a0", "a1"), List.of("a2", "b0"), List.of("c0"));
    }

    @Test
    void aMissingTopicIsNamedAndNotCreated() {
        SimulatedClient client = new SimulatedCluster(1).start(1).newClient();

        assertThat(client.call(1, named("orders", "no spaces")).topics())
                .extracting(DescribeTopicPartitionsResponse.Topic::errorCode)
                .containsExactly(ErrorCode.INVALID_TOPIC_EXCEPTION, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(client.metadata(1).topics()).isEmpty();
    }

    @Test
    void aReplicaThatLeavesAnIsrBelowItsMinimumIsEligible() {
        SimulatedCluster cluster = new SimulatedCluster(1).start(1, 2, 3);
        SimulatedClient client = cluster.newClient();
        TopicPartition orders = client.create("orders", List.of(1, 2, 3));
        cluster.stop(3);
        cluster.awaitIsr(orders, 1, 2);
        cluster.stop(2);
        cluster.awaitIsr(orders, 1);
        cluster.simulation.runFor(100);

        var partition =
                client.call(1, named("orders")).topics().get(0).partitions().get(0);

        assertThat(partition.isrNodes()).containsExactly(1);
        assertThat(partition.eligibleLeaderReplicas()).containsExactly(2);
        assertThat(partition.lastKnownElr()).isEmpty();
    }

    @Test
    void aHiddenTopicIsNeitherListedNorNamedByTheCursor() {
        GuardedCluster guarded = new GuardedCluster().start(1);
        guarded.operator.create("open", List.of(1));
        guarded.operator.create("secret", List.of(1));
        guarded.operator.call(1, new CreateAclsRequest(List.of(GuardedCluster.acl("ALLOW DESCRIBE TOPIC open"))));
        guarded.cluster.simulation.runFor(100);

        var page = guarded.guest.call(
                1,
                DescribeTopicPartitionsRequest.builder()
                        .responsePartitionLimit(1)
                        .build());

        assertThat(page.topics())
                .extracting(DescribeTopicPartitionsResponse.Topic::name)
                .containsExactly("open");
        assertThat(page.nextCursor()).isNull();
    }

    private static CreateTopicsRequest.Topic topic(String name, int partitions) {
        return new CreateTopicsRequest.Topic(name, partitions, (short) 3, List.of(), List.of(), Uuid.ZERO);
    }

    private static DescribeTopicPartitionsRequest named(String... names) {
        return DescribeTopicPartitionsRequest.builder()
                .topics(Stream.of(names)
                        .map(DescribeTopicPartitionsRequest.Topic::new)
                        .toList())
                .build();
    }
}
