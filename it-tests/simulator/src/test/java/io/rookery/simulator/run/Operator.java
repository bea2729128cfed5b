package io.rookery.simulator.run;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import io.rookery.protocol.message.AlterReplicaLogDirsRequest;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.DeleteRecordsRequest;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.ElectLeadersRequest;
import io.rookery.protocol.message.Request;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves replicas, leaders and logs, and trims, deletes and creates a topic. It does not care whether it succeeds. */
final class Operator {
    private static final Logger LOG = LoggerFactory.getLogger(Operator.class);
    static final int REPLICAS = 3;
    private static final int TIMEOUT_MILLIS = 1000;

    private final RunContext stage;
    private final SeededChoices choices;
    private final Client client;
    private final KnownBroker controller;

    Operator(RunContext stage) {
        this.stage = stage;
        choices = stage.choices();
        client = new Client(stage, "operator");
        controller = KnownBroker.toController(client);
    }

    void createTopics() {
        create(RunContext.ORDERS.get(0).topic(), RunContext.ORDERS.size());
        create(RunContext.SCRATCH.topic(), 1);
        if (stage.hasQueue()) {
            create(RunContext.JOBS.topic(), 1);
            create(
                    RunContext.DEAD_LETTERS.topic(),
                    1,
                    new CreateTopicsRequest.Config("errors.deadletterqueue.group.enable", "true"));
        }
        createInTurn(stage.routed().topics());
    }

    void act() {
        TopicPartition partition = choices.pick(stage.partitions());
        switch (choices.between(0, 9)) {
            case 0, 1, 2, 3 -> reassign(partition, choices.pick(REPLICAS, stage.brokers()));
            case 4 -> {
                stage.cancelled().add(partition);
                reassign(partition, null);
            }
            case 5 -> tell(controller, new ElectLeadersRequest((byte) 0, null, TIMEOUT_MILLIS));
            case 6 -> moveLog(partition);
            case 7 -> trimScratch();
            default -> replaceScratch();
        }
    }

    private void createInTurn(List<CreateTopicsRequest.Topic> topics) {
        if (!topics.isEmpty()) {
            var request = new CreateTopicsRequest(topics.subList(0, 1), TIMEOUT_MILLIS, false);
            client.insist(
                    controller,
                    () -> request,
                    request.api().maxVersion(),
                    response -> response.topics().get(0).errorCode(),
                    response -> {
                        client.require(response.topics().get(0).errorCode());
                        createInTurn(topics.subList(1, topics.size()));
                    });
        }
    }

    private void create(String topic, int partitions, CreateTopicsRequest.Config... settings) {
        var wanted = CreateTopicsRequest.Topic.builder()
                .name(topic)
                .numPartitions(partitions)
                .replicationFactor((short) REPLICAS)
                .configs(stage.tiering()
                        .withOwnSettings(Stream.concat(
                                        Stream.of(new CreateTopicsRequest.Config("retention.ms", "-1")),
                                        Stream.of(settings))
                                .toList()))
                .build();
        tell(controller, new CreateTopicsRequest(List.of(wanted), TIMEOUT_MILLIS, false));
    }

    /** No target cancels the move. */
    private void reassign(TopicPartition id, @Nullable List<Integer> target) {
        var wish = new AlterPartitionReassignmentsRequest.Partition(id.partition(), target);
        tell(
                controller,
                new AlterPartitionReassignmentsRequest(
                        TIMEOUT_MILLIS,
                        true,
                        List.of(new AlterPartitionReassignmentsRequest.Topic(id.topic(), List.of(wish))),
                        0));
    }

    private void moveLog(TopicPartition id) {
        var topic = new AlterReplicaLogDirsRequest.Topic(id.topic(), List.of(id.partition()));
        var directory = new AlterReplicaLogDirsRequest.Directory(choices.pick(stage.directories()), List.of(topic));
        tell(client.anyBroker(), new AlterReplicaLogDirsRequest(List.of(directory), List.of()));
    }

    private void trimScratch() {
        var all = new DeleteRecordsRequest.Partition(RunContext.SCRATCH.partition(), -1);
        tell(
                KnownBroker.toLeader(client, RunContext.SCRATCH),
                new DeleteRecordsRequest(
                        List.of(new DeleteRecordsRequest.Topic(RunContext.SCRATCH.topic(), List.of(all))),
                        TIMEOUT_MILLIS));
    }

    private void replaceScratch() {
        var topic = new DeleteTopicsRequest.Topic(RunContext.SCRATCH.topic(), Uuid.ZERO);
        tell(controller, new DeleteTopicsRequest(List.of(topic), List.of(), TIMEOUT_MILLIS));
        client.pause(choices.upTo(2000), () -> create(topic.name(), 1));
    }

    private void tell(KnownBroker route, Request<?> request) {
        route.forget();
        route.tryToFind(broker -> tell(broker, request), () -> {});
    }

    private void tell(int broker, Request<?> request) {
        LOG.info("Asking broker {}: {}", broker, request);
        client.send(broker, request, request.api().maxVersion(), response -> LOG.info("Answer: {}", response));
    }
}
