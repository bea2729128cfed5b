package io.rookery.api.metadata;

import io.rookery.protocol.Uuid;
import java.util.NavigableMap;

/** A topic's id, and its partitions by index. */
public record TopicState(String name, Uuid id, NavigableMap<Integer, PartitionMetadata> partitions) {}
