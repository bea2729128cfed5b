package io.rookery.coordinator.consumer;

import io.rookery.coordinator.TopicMetadata;
import io.rookery.coordinator.TopicsImage;
import io.rookery.coordinator.format.ConsumerMember.Subscription;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Turns a group's subscriptions into the topics that exist. */
final class SubscribedTopics {
    private Map<String, TopicPattern> patterns = Map.of();

    /** The topics of each subscription, in order of name. Patterns that are no longer among them are forgotten. */
    Map<Subscription, List<TopicMetadata>> resolve(Collection<Subscription> subscriptions, TopicsImage view) {
        Map<String, TopicPattern> inUse = new HashMap<>();
        Map<String, Set<String>> matches = new HashMap<>();
        Map<Subscription, List<TopicMetadata>> resolved = new HashMap<>();
        for (Subscription subscription : new HashSet<>(subscriptions)) {
            Set<String> names = new TreeSet<>(subscription.topics());
            if (!subscription.pattern().isEmpty()) {
                TopicPattern pattern = inUse.computeIfAbsent(subscription.pattern(), this::compiled);
                names.addAll(matches.computeIfAbsent(subscription.pattern(), text -> pattern.matchesIn(view)));
            }
            resolved.put(
                    subscription,
                    names.stream().map(view::named).flatMap(Optional::stream).toList());
        }
        patterns = inUse;
        return resolved;
    }

    private TopicPattern compiled(String expression) {
        TopicPattern known = patterns.get(expression);
        return known != null ? known : new TopicPattern(expression);
    }
}
