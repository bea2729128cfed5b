package io.rookery.queues.leader;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.TopicState;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.queues.settings.DeadLetterSettings;
import io.rookery.queues.settings.ShareSettings;
import io.rookery.settings.ClusterSettings;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Finds a group's dead-letter topic, and checks that it is one. Its calls must not overlap. */
final class DeadLetterTopic {
    // The check reads ZooKeeper.
    private static final int TRUST_MILLIS = 5000;

    private record Checked(TopicState topic, long atMillis) {}

    private final BrokerContext broker;
    private volatile Optional<Checked> checked = Optional.empty();

    DeadLetterTopic(BrokerContext broker) {
        this.broker = broker;
    }

    /** Fails with INVALID_CONFIG or UNKNOWN_TOPIC_OR_PARTITION, and a message for the operator. */
    CompletionStage<TopicState> find(String name) {
        String prefix = broker.settings().get(ShareSettings.DEAD_LETTER_PREFIX);
        if (!name.startsWith(prefix)) {
            return failedFuture(new ApiException(
                    ErrorCode.INVALID_CONFIG,
                    "Its name does not start with '%s'. Choose another topic, or change %s."
                            .formatted(prefix, ShareSettings.DEAD_LETTER_PREFIX.name())));
        }
        Optional<TopicState> known = broker.metadata().snapshot().topic(name);
        if (known.isEmpty()) {
            return createIfAllowed(name);
        }
        TopicState topic = known.get();
        long nowMillis = broker.environment().clock().monotonicMillis();
        if (checked.filter(last -> last.topic().id().equals(topic.id()) && nowMillis - last.atMillis() < TRUST_MILLIS)
                .isPresent()) {
            return completedFuture(topic);
        }
        return broker.readTopicSettings(name).thenApply(settings -> {
            if (!settings.map(own -> own.get(DeadLetterSettings.TAKES_DEAD_LETTERS))
                    .orElse(false)) {
                throw new ApiException(
                        ErrorCode.INVALID_CONFIG,
                        "It takes no dead letters. Set its " + DeadLetterSettings.TAKES_DEAD_LETTERS.name()
                                + " to true.");
            }
            checked = Optional.of(new Checked(topic, nowMillis));
            return topic;
        });
    }

    /** It always fails, since a new topic takes a moment to get its leaders. */
    private CompletionStage<TopicState> createIfAllowed(String name) {
        String enable = DeadLetterSettings.TAKES_DEAD_LETTERS.name();
        if (!broker.settings().get(ShareSettings.DEAD_LETTER_AUTO_CREATE)) {
            return failedFuture(new ApiException(
                    ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, "It does not exist. Create it with " + enable + "=true."));
        }
        return broker.coordinatorHost()
                .createTopic(
                        name,
                        broker.settings().get(ClusterSettings.DEFAULT_PARTITIONS),
                        Optional.empty(),
                        Map.of(enable, "true"))
                .thenCompose(error -> failedFuture(new ApiException(
                        ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
                        error.isFailure() && error.code() != ErrorCode.TOPIC_ALREADY_EXISTS
                                ? "It cannot be created. " + error.message()
                                : "It is being created.")));
    }
}
