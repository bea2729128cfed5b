package io.rookery.console.survey;

import io.rookery.protocol.TopicPartition;
import java.util.Map;

/** A group, and the offsets that it has committed. */
public record GroupOffsets(String id, String state, int coordinator, Map<TopicPartition, Long> committed) {}
