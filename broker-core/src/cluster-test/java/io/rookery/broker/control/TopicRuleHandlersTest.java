package io.rookery.broker.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.BrokerContext;
import io.rookery.api.config.TopicChange;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.DeleteTopicsResponse;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.ControllerClient;
import io.rookery.simulator.SampleTopicRule;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TopicRuleHandlersTest {
    private final SimulatedCluster cluster = new SimulatedCluster(2).start(1, 2);
    private final SampleTopicRule rule = new SampleTopicRule();

    @Test
    void aRuleSeesOnlyTheTopicsThatTheControllerWouldCreate() {
        cluster.newClient().create("existing", List.of(1));

        assertThat(create(2, "orders")).containsExactly("orders NOT_CONTROLLER");
        assertThat(create(1, "existing", "guarded", "orders"))
                .containsExactlyInAnyOrder("existing TOPIC_ALREADY_EXISTS", "guarded POLICY_VIOLATION", "orders NONE");

        assertThat(rule.asked).map(TopicChange::topic).containsExactlyInAnyOrder("guarded", "orders");
        assertThat(rule.asked).allMatch(change -> change.before().isEmpty());
        assertThat(new ConfigClient(cluster).value(2, "topic orders rookery.sample.eu.start"))
                .isEqualTo("42 TOPIC");
        assertThat(cluster.metrics(1).metadata().snapshot().topics()).containsOnlyKeys("existing", "orders");
    }

    @Test
    void aRefusedDeletionSparesOnlyItsOwnTopic() {
        cluster.newClient().create("guarded", List.of(1));
        cluster.newClient().create("orders", List.of(1));
        Uuid guarded = cluster.metrics(1)
                .metadata()
                .snapshot()
                .topic("guarded")
                .orElseThrow()
                .id();
        var request = new DeleteTopicsRequest(
                List.of(
                        new DeleteTopicsRequest.Topic(null, guarded),
                        new DeleteTopicsRequest.Topic("orders", Uuid.ZERO)),
                List.of(),
                5000);

        DeleteTopicsResponse response =
                cluster.simulation.resultOf(handlers(1).delete(SampleTopicRule.caller(Api.DELETE_TOPICS), request));

        assertThat(response.responses())
                .map(DeleteTopicsResponse.Topic::errorCode)
                .containsExactly(ErrorCode.NONE, ErrorCode.POLICY_VIOLATION);
        assertThat(cluster.metrics(1).metadata().snapshot().topics()).containsOnlyKeys("guarded");
    }

    private List<String> create(int broker, String... names) {
        var topics = Stream.of(names)
                .map(name -> ControllerClient.topic(name, 1, 1)
                        .configs(List.of(new CreateTopicsRequest.Config("rookery.sample.eu.note", "x")))
                        .build())
                .toList();
        return cluster
                .simulation
                .resultOf(handlers(broker)
                        .create(
                                SampleTopicRule.caller(Api.CREATE_TOPICS),
                                new CreateTopicsRequest(topics, 5000, false)))
                .topics()
                .stream()
                .map(answer -> answer.name() + " " + answer.errorCode())
                .toList();
    }

    private TopicRuleHandlers handlers(int broker) {
        BrokerContext context = cluster.metrics(broker).context();
        return new TopicRuleHandlers(cluster.metrics(broker).controller(), rule.on(context), Optional.empty(), context);
    }
}
