package io.rookery.coordinator.assignor;

import io.rookery.coordinator.Topic;
import io.rookery.coordinator.format.Partitions;
import java.util.List;

/**
 * A member as an assignor sees it.
 *
 * @param topics the existing topics that it subscribes to, each once
 * @param previous its last target, which no other subscriber's overlaps
 */
public record Subscriber(List<Topic> topics, Partitions previous) {}
