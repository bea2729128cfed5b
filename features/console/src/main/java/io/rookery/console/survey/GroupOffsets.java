package io.rookery.console.survey;

import io.rookery.protocol.TopicPartition;
import java.util.Map;

/** A group, and the offsets that it has committed. A share group commits none, so its lag cannot be told from them. */
public record GroupOffsets(
        String id, String state, boolean share, int coordinator, Map<TopicPartition, Long> committed) {}
