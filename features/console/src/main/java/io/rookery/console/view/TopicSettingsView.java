package io.rookery.console.view;

import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.console.visitor.VisitorClient;
import io.rookery.protocol.message.DescribeConfigsRequest;
import io.rookery.protocol.message.DescribeConfigsResponse;
import io.rookery.protocol.message.DescribeConfigsResponse.Config;
import io.rookery.runtime.Quoting;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** A topic's settings, and where each value comes from. */
public final class TopicSettingsView {
    public static final byte TOPIC_RESOURCE = 2;

    private static final byte SET_ON_TOPIC = 1;
    private static final byte BUILT_IN = 5;
    private static final int VERSION = 4;

    /** The value of a secret is null. */
    record Row(
            String name,
            @Nullable String value,
            String source,
            boolean readOnly,
            @Nullable String description) {}

    private TopicSettingsView() {}

    public static ConsoleRoute route() {
        return ConsoleRoute.view(
                "topic-settings",
                visit -> read(visit.client(), visit.text("topic"))
                        .thenApply(settings ->
                                settings.stream().map(TopicSettingsView::row).toList()));
    }

    public static CompletionStage<List<Config>> read(VisitorClient client, String topic) {
        var resource = new DescribeConfigsRequest.Resource(TOPIC_RESOURCE, topic, null);
        return client.sendHere(new DescribeConfigsRequest(List.of(resource), false, true), VERSION)
                .thenApply(answer -> {
                    DescribeConfigsResponse.Result result = answer.results().get(0);
                    ConsoleException.check(
                            "show the settings of " + Quoting.quote(topic), result.errorCode(), result.errorMessage());
                    return result.configs();
                });
    }

    private static Row row(Config setting) {
        String source =
                switch (setting.configSource()) {
                    case SET_ON_TOPIC -> "topic";
                    case BUILT_IN -> "default";
                    default -> "broker";
                };
        return new Row(setting.name(), setting.value(), source, setting.readOnly(), setting.documentation());
    }
}
