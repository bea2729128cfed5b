package io.rookery.console.view;

import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.scan.DeadLetterStep;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.console.visitor.VisitorClient;
import io.rookery.protocol.message.DescribeConfigsRequest;
import io.rookery.protocol.message.DescribeConfigsResponse;
import io.rookery.queues.settings.ShareSettings;
import io.rookery.runtime.Quoting;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/** One step through a queue's dead-letter topic, for the dead letters that have not been sent back. */
public final class DeadLettersView {
    private static final byte GROUP_RESOURCE = 32;
    private static final int VERSION = 4;

    /** The cursor is from the step before, or empty. */
    record Asked(String group, String cursor) {}

    private DeadLettersView() {}

    public static ConsoleRoute route() {
        return ConsoleRoute.view(
                "dead-letters",
                Asked.class,
                (visit, asked) -> topicOf(visit.client(), asked.group())
                        .thenCompose(visit.client()::topic)
                        .thenCompose(topic -> DeadLetterStep.take(
                                visit.client(), visit.scans(), asked.group(), topic, asked.cursor())));
    }

    private static CompletionStage<String> topicOf(VisitorClient client, String group) {
        String key = ShareSettings.DEAD_LETTER_TOPIC.name();
        var resource = new DescribeConfigsRequest.Resource(GROUP_RESOURCE, group, List.of(key));
        return client.sendHere(new DescribeConfigsRequest(List.of(resource), false, false), VERSION)
                .thenApply(answer -> {
                    DescribeConfigsResponse.Result result = answer.results().get(0);
                    ConsoleException.check(
                            "find the dead-letter topic of " + Quoting.quote(group),
                            result.errorCode(),
                            result.errorMessage());
                    return result.configs().stream()
                            .filter(setting -> setting.name().equals(key))
                            .flatMap(setting -> Stream.ofNullable(setting.value()))
                            .filter(value -> !value.isBlank())
                            .findFirst()
                            .orElseThrow(() -> new ConsoleException(
                                    404, "This queue has no dead-letter topic. 'rookery queue create' gives it one."));
                });
    }
}
