package io.rookery.console.action;

import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.console.visitor.VisitorClient;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.CreateTopicsResponse;
import io.rookery.runtime.Quoting;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/** Creates a topic. */
public final class CreateTopicAction {
    private static final int VERSION = 7;

    /** A count of -1 stands for the cluster's default. */
    record Wanted(String topic, int partitions, short replicationFactor, Map<String, String> settings) {}

    record Created(String topic) {}

    private CreateTopicAction() {}

    public static ConsoleRoute route() {
        return ConsoleRoute.action("create-topic", Wanted.class, (visit, wanted) -> create(visit.client(), wanted));
    }

    private static CompletionStage<Created> create(VisitorClient client, Wanted wanted) {
        var topic = CreateTopicsRequest.Topic.builder()
                .name(wanted.topic())
                .numPartitions(wanted.partitions())
                .replicationFactor(wanted.replicationFactor())
                .configs(wanted.settings().entrySet().stream()
                        .map(setting -> new CreateTopicsRequest.Config(setting.getKey(), setting.getValue()))
                        .toList())
                .build();
        return client.sendToController(
                        new CreateTopicsRequest(List.of(topic), VisitorClient.WAIT_MILLIS, false), VERSION)
                .thenApply(answer -> {
                    CreateTopicsResponse.Topic result = answer.topics().get(0);
                    ConsoleException.check(
                            "create topic " + Quoting.quote(wanted.topic()), result.errorCode(), result.errorMessage());
                    return new Created(wanted.topic());
                });
    }
}
