package io.rookery.coordinator.assignor;

import io.rookery.coordinator.TopicMetadata;
import io.rookery.coordinator.format.PartitionSet;
import java.util.List;

/**
 * A member as an assignor sees it.
 *
 * @param topics the existing topics that it subscribes to, each once
 * @param previous its last target, which no other subscriber's overlaps
 */
public record MemberSubscription(List<TopicMetadata> topics, PartitionSet previous) {}
