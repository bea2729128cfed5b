package io.rookery.queues.settings;

import java.util.Map;

/** The settings that the command and the test kit give a new queue. Unlike Kafka's defaults, they skip and lose no job. */
public final class QueueDefaults {
    // For the headers that say where a dead letter came from.
    private static final int HEADER_BYTES = 64 << 10;

    private QueueDefaults() {}

    public static Map<String, String> ofGroup(String deadLetterTopic) {
        return Map.of(
                ShareSettings.AUTO_OFFSET_RESET.name(), "earliest",
                ShareSettings.ISOLATION_LEVEL.name(), "read_committed",
                ShareSettings.DEAD_LETTER_TOPIC.name(), deadLetterTopic,
                ShareSettings.DEAD_LETTER_COPY.name(), "true");
    }

    /** For jobs whose own topic has this max.message.bytes. */
    public static Map<String, String> ofDeadLetterTopic(int maxJobBytes) {
        return Map.of(
                DeadLetterSettings.TAKES_DEAD_LETTERS.name(),
                "true",
                "cleanup.policy",
                "delete",
                "retention.ms",
                "-1",
                "retention.bytes",
                "-1",
                "max.message.bytes",
                String.valueOf(Math.min(Integer.MAX_VALUE, (long) maxJobBytes + HEADER_BYTES)));
    }
}
