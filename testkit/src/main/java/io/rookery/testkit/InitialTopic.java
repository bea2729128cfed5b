package io.rookery.testkit;

import io.rookery.protocol.message.CreateTopicsRequest;
import java.util.Map;

/** A topic that a cluster starts with. */
record InitialTopic(String name, int partitions, Map<String, String> settings) {
    private static final short DEFAULT_REPLICATION_FACTOR = -1;

    InitialTopic {
        if (partitions < 1) {
            throw new IllegalArgumentException(
                    "Topic '%s' needs at least 1 partition, not %d.".formatted(name, partitions));
        }
    }

    CreateTopicsRequest.Topic toRequest() {
        return CreateTopicsRequest.Topic.builder()
                .name(name)
                .numPartitions(partitions)
                .replicationFactor(DEFAULT_REPLICATION_FACTOR)
                .configs(settings.entrySet().stream()
                        .map(setting -> new CreateTopicsRequest.Config(setting.getKey(), setting.getValue()))
                        .toList())
                .build();
    }
}
