package io.rookery.coordinator.consumer;

import com.google.re2j.Pattern;
import io.rookery.api.route.ClientPatterns;
import io.rookery.coordinator.TopicsImage;
import java.util.Set;
import java.util.stream.Collectors;

/** A subscription by regular expression, and the topics that it matches. */
final class TopicPattern {
    private final Pattern pattern;
    private Set<String> seen = Set.of();
    private Set<String> matched = Set.of();

    TopicPattern(String expression) {
        pattern = ClientPatterns.compile(expression);
    }

    /** Only names that are new since the last call are matched, since a cluster may have very many. */
    Set<String> matchesIn(TopicsImage topics) {
        Set<String> names = topics.names();
        matched = names.stream()
                .filter(name -> seen.contains(name) ? matched.contains(name) : pattern.matches(name))
                .collect(Collectors.toSet());
        seen = names;
        return matched;
    }
}
