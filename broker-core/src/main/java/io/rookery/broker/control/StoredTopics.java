package io.rookery.broker.control;

import io.rookery.protocol.Uuid;
import io.rookery.replication.replica.TopicPolicy;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/** What a broker must learn of topics from ZooKeeper before it takes on their replicas. */
public interface StoredTopics {
    /** A policy for each of the topics, read afresh: a topic that is created again announces no change. */
    CompletionStage<Map<String, TopicPolicy>> policies(Collection<String> topics);

    /** Leaves out a topic that does not exist, has no id, or whose node cannot be read. */
    CompletionStage<Map<String, Uuid>> ids(Collection<String> topics);
}
