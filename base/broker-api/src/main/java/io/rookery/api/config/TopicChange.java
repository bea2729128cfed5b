package io.rookery.api.config;

import io.rookery.api.route.Caller;
import io.rookery.settings.TopicSettings;
import java.util.Objects;
import java.util.Optional;

/**
 * A topic's creation, or a change of its settings, that has not been stored yet.
 *
 * @param before empty for a new topic, which has no id and no partitions yet
 * @param after has passed the settings' own checks, and has the edits of earlier rules
 * @param validateOnly whether nothing will be stored, so that a rule must change nothing either
 */
public record TopicChange(
        Caller caller, String topic, Optional<TopicSettings> before, TopicSettings after, boolean validateOnly) {
    /** Whether the topic's own text for this key is added, changed or deleted. */
    public boolean changes(String key) {
        return !Objects.equals(
                before.map(settings -> settings.overrides().get(key)).orElse(null),
                after.overrides().get(key));
    }
}
