package io.rookery.controller.topic;

import io.rookery.protocol.message.CreateTopicsResponse;
import io.rookery.registry.topics.NewTopic;
import java.util.List;
import java.util.Map;

/** What the broker knows about topic settings. */
public interface TopicConfigRules {
    /** The overrides as they are to be stored. Throws {@link ApiException} if a topic may not have them. */
    Map<String, String> validate(Map<String, String> overrides);

    /** Whether two names that differ only in case would be one directory on this broker. */
    default boolean ignoresCase() {
        return false;
    }

    /** Whether the brokers depend on the topic's partitions and settings, so that no request may create it or add to it. */
    default boolean isReserved(String topic) {
        return false;
    }

    /** Every setting in force for a topic whose overrides are valid. */
    List<CreateTopicsResponse.Config> describe(NewTopic topic);
}
