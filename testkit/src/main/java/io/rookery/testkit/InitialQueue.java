package io.rookery.testkit;

import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import io.rookery.queues.settings.QueueDefaults;
import io.rookery.queues.settings.ShareSettings;
import java.util.Map;
import java.util.TreeMap;

/** The share group of a queue that a cluster starts with, and where its dead letters go. */
record InitialQueue(String name, Map<String, String> groupSettings) {
    private static final byte GROUP_RESOURCE = 32;
    private static final byte SET = 0;

    String deadLetterTopic(String prefix) {
        return groupSettings.getOrDefault(ShareSettings.DEAD_LETTER_TOPIC.name(), prefix + name);
    }

    IncrementalAlterConfigsRequest.Resource toRequest(String prefix) {
        Map<String, String> settings = new TreeMap<>(QueueDefaults.ofGroup(deadLetterTopic(prefix)));
        settings.putAll(groupSettings);
        return new IncrementalAlterConfigsRequest.Resource(
                GROUP_RESOURCE,
                name,
                settings.entrySet().stream()
                        .map(setting ->
                                new IncrementalAlterConfigsRequest.Config(setting.getKey(), SET, setting.getValue()))
                        .toList());
    }
}
