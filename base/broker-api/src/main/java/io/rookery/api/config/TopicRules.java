package io.rookery.api.config;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.FeatureState;
import io.rookery.api.route.Caller;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.StoredForm;
import io.rookery.settings.TopicSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** All features' rules, asked in turn. The first refusal fails the stage. */
public record TopicRules(List<TopicRule> rules, FeatureState features, Executor workers) {
    /** If not, a new topic with these overrides needs no more than the controller's checks. */
    public boolean concern(Map<String, String> overrides) {
        return overrides.keySet().stream().anyMatch(TopicSettings::isSetByBroker)
                || rules.stream().anyMatch(rule -> rule.concerns(overrides));
    }

    /**
     * Makes every check of the overrides that a client asks for, and gives those that are to be stored.
     *
     * @param stored empty for a new topic
     */
    public CompletionStage<Map<String, String>> checkSettings(
            Caller caller,
            String topic,
            BrokerSettings broker,
            Optional<Map<String, String>> stored,
            Map<String, String> asked,
            boolean validateOnly) {
        Map<String, String> before = stored.orElse(Map.of());
        CompletionStage<TopicSettings> checked = completedFuture(asked).thenApply(wanted -> {
            TopicSettings settings = TopicSettings.validateChange(broker, before, withBrokersOwn(before, wanted));
            if (!features.areOn()) {
                TopicSettings.refuseSwitched(before, wanted);
            }
            return settings;
        });
        for (TopicRule rule : rules) {
            if (rule.concernsTopic(topic) || rule.concerns(before) || rule.concerns(asked)) {
                Optional<TopicSettings> current = stored.map(overrides -> TopicSettings.resolve(broker, overrides));
                checked = checked.thenComposeAsync(
                        after -> caller.withRights(
                                        () -> rule.checkSettings(
                                                new TopicChange(caller, topic, current, after, validateOnly)),
                                        workers)
                                .thenApply(edits -> edit(broker, after, edits)),
                        workers);
            }
        }
        return checked.thenApply(after -> StoredForm.ofTopic(after.overrides()));
    }

    public CompletionStage<?> afterChange(String topic, Map<String, String> before, Map<String, String> after) {
        return inTurn(rule ->
                rule.concerns(before) || rule.concerns(after) ? rule.afterChange(topic, after) : completedFuture(null));
    }

    public CompletionStage<?> checkDeleteTopic(Caller caller, String topic) {
        return inTurnFor(caller, rule -> rule.checkDeleteTopic(caller, topic));
    }

    public CompletionStage<?> checkDeleteRecords(Caller caller, TopicPartition partition, long offset) {
        return inTurnFor(caller, rule -> rule.checkDeleteRecords(caller, partition, offset));
    }

    private CompletionStage<?> inTurnFor(Caller caller, Function<TopicRule, CompletionStage<?>> check) {
        return inTurn(rule -> caller.withRights(() -> check.apply(rule).thenAccept(done -> {}), workers));
    }

    private CompletionStage<?> inTurn(Function<TopicRule, CompletionStage<?>> check) {
        CompletionStage<?> checked = completedFuture(null);
        for (TopicRule rule : rules) {
            checked = checked.thenCompose(passed -> check.apply(rule));
        }
        return checked;
    }

    private static TopicSettings edit(BrokerSettings broker, TopicSettings settings, List<ConfigEdit> edits) {
        return TopicSettings.validateChange(
                broker,
                settings.overrides(),
                new ConfigChange(edits, false, false).applyTo(settings.overrides(), settings::describe));
    }

    /** A client that replaces all of a topic's settings leaves the read-only ones out, or sends them as they are. */
    private static Map<String, String> withBrokersOwn(Map<String, String> before, Map<String, String> asked) {
        Map<String, String> after = new TreeMap<>(asked);
        asked.forEach((key, text) -> {
            if (TopicSettings.isSetByBroker(key) && !text.equals(before.get(key))) {
                throw new ApiException(ErrorCode.INVALID_CONFIG, "Only brokers set " + key + ". Leave it out.");
            }
        });
        before.forEach((key, text) -> {
            if (TopicSettings.isSetByBroker(key)) {
                after.put(key, text);
            }
        });
        return after;
    }
}
