package io.rookery.console.action;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.survey.OffsetRanges;
import io.rookery.console.view.TopicSettingsView;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.console.visitor.VisitorClient;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeConfigsResponse.Config;
import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import io.rookery.runtime.Quoting;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ReplicationSettings;
import io.rookery.settings.TopicSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sets or resets one setting of a topic, or only says what that would do. */
public final class ChangeSettingAction {
    private static final int VERSION = 1;
    private static final byte SET = 0;
    private static final byte DELETE = 1;

    /** A reset ignores the value. */
    record Wanted(String topic, String name, String value, boolean reset, boolean dryRun) {}

    /** A value that is unknown or secret is null. So is the warning, unless records can be lost. */
    record Effect(
            @Nullable String before,
            @Nullable String after,
            @Nullable String warning) {}

    private ChangeSettingAction() {}

    public static ConsoleRoute route() {
        return ConsoleRoute.action("change-setting", Wanted.class, (visit, wanted) -> {
            VisitorClient client = visit.client();
            // The broker's verdict comes first, so that only a valid value is weighed.
            return alter(client, wanted)
                    .thenCompose(accepted -> wanted.dryRun()
                            ? TopicSettingsView.read(client, wanted.topic())
                                    .thenCompose(settings -> effect(client, wanted, settings))
                            : completedFuture(new Effect(null, null, null)));
        });
    }

    private static CompletionStage<Void> alter(VisitorClient client, Wanted wanted) {
        var change = new IncrementalAlterConfigsRequest.Config(
                wanted.name(), wanted.reset() ? DELETE : SET, wanted.reset() ? null : wanted.value());
        var resource = new IncrementalAlterConfigsRequest.Resource(
                TopicSettingsView.TOPIC_RESOURCE, wanted.topic(), List.of(change));
        return client.sendHere(new IncrementalAlterConfigsRequest(List.of(resource), wanted.dryRun()), VERSION)
                .thenAccept(answer -> {
                    var result = answer.responses().get(0);
                    ConsoleException.check(
                            "change " + Quoting.quote(wanted.name()), result.errorCode(), result.errorMessage());
                });
    }

    private static CompletionStage<Effect> effect(VisitorClient client, Wanted wanted, List<Config> settings) {
        Map<String, String> before = new HashMap<>();
        settings.forEach(setting -> before.put(setting.name(), setting.value()));
        Map<String, String> after = new HashMap<>(before);
        after.put(
                wanted.name(),
                wanted.reset()
                        ? inherited(wanted.name(), client.context().settings()).orElse(null)
                        : wanted.value().strip());
        return new SettingWarning(before, after)
                .explain(retention -> countOlder(client, wanted.topic(), retention))
                .thenApply(warning ->
                        new Effect(before.get(wanted.name()), after.get(wanted.name()), warning.orElse(null)));
    }

    // The synonyms in a description would not do: they can have other units, and leave some defaults out.
    private static Optional<String> inherited(String name, BrokerSettings broker) {
        if (name.equals(ReplicationSettings.MIN_IN_SYNC_REPLICAS.name())
                && broker.minimumIsr().configured().isEmpty()) {
            return Optional.empty();
        }
        return TopicSettings.resolve(broker, Map.of()).describe().stream()
                .filter(setting -> setting.name().equals(name) && !setting.sensitive())
                .flatMap(setting -> Stream.ofNullable(setting.inForce().value()))
                .findFirst();
    }

    private static CompletionStage<SettingWarning.Older> countOlder(VisitorClient client, String topic, long millis) {
        long time = Math.max(0, client.context().environment().clock().wallMillis() - millis);
        return client.topic(topic).thenCompose(found -> {
            List<TopicPartition> partitions = found.partitions().stream()
                    .map(partition -> new TopicPartition(topic, partition.partitionIndex()))
                    .toList();
            return OffsetRanges.of(partitions, client)
                    .thenCompose(ranges -> OffsetRanges.firstAt(time, ranges, client)
                            .thenApply(kept -> {
                                long older = 0;
                                for (var entry : kept.entrySet()) {
                                    older += entry.getValue()
                                            - requireNonNull(ranges.get(entry.getKey()))
                                                    .start();
                                }
                                return new SettingWarning.Older(older, kept.size() == partitions.size());
                            }));
        });
    }
}
