package io.rookery.broker.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.BrokerContext;
import io.rookery.broker.metadata.CachedClusterView;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DeleteRecordsRequest;
import io.rookery.protocol.message.DeleteRecordsResponse;
import io.rookery.replication.replica.Replicas;
import io.rookery.replication.trim.RecordDeleter;
import io.rookery.simulator.SampleTopicRule;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeleteRecordsRulesTest {
    private final SimulatedCluster cluster = new SimulatedCluster(2).start(1);

    @ParameterizedTest
    @CsvSource({"guarded, POLICY_VIOLATION, 0", "orders, NONE, 1"})
    void aRuleDecidesBeforeAnythingIsDeleted(String topic, ErrorCode outcome, long startOffset) {
        SimulatedClient client = cluster.newClient();
        TopicPartition id = client.create(topic, List.of(1), "min.insync.replicas=1");
        client.produce(1, id, SimulatedClient.ALL, "a");
        BrokerContext context = cluster.metrics(1).context();
        Replicas replicas = cluster.metrics(1).replicas();
        var handler = new DeleteRecordsHandler(
                new RecordDeleter(replicas, new CachedClusterView(context.metadata()), context.scheduler()),
                context.metadata(),
                new SampleTopicRule().on(context));
        var request = new DeleteRecordsRequest(
                List.of(new DeleteRecordsRequest.Topic(topic, List.of(new DeleteRecordsRequest.Partition(0, -1)))),
                5000);

        DeleteRecordsResponse response =
                cluster.simulation.resultOf(handler.handle(SampleTopicRule.caller(Api.DELETE_RECORDS), request));

        assertThat(response.topics().get(0).partitions().get(0).errorCode()).isEqualTo(outcome);
        assertThat(replicas.get(id).log().startOffset()).isEqualTo(startOffset);
    }
}
