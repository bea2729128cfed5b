package io.rookery.api.metrics;

import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.metrics.TopicTraffic.Flow;
import io.rookery.protocol.Uuid;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The counters of each topic, from its first use until its deletion. Any thread may use them. */
public final class BrokerTraffic {
    private final MetadataCache metadata;
    private final Map<String, TopicTraffic> topics = new ConcurrentHashMap<>();
    private final TopicTraffic nameless = new TopicTraffic();

    BrokerTraffic(MetadataCache metadata) {
        this.metadata = metadata;
        metadata.onTopicChanges(changes -> changes.removed().forEach(topic -> forget(topic.name())));
    }

    /** Names that are no topic's share their counters, or a client could make series without end. */
    public TopicTraffic of(String topic) {
        TopicTraffic known = topics.get(topic);
        if (known != null) {
            return known;
        }
        return exists(topic) ? open(topic) : nameless;
    }

    /** For the requests that give a topic's id in place of its name. */
    public TopicTraffic of(String topic, Uuid id) {
        return of(topic.isEmpty() ? metadata.snapshot().topicNames().getOrDefault(id, "") : topic);
    }

    public Map<String, TopicTraffic> topics() {
        return Collections.unmodifiableMap(topics);
    }

    public TopicTraffic ofUnknownTopics() {
        return nameless;
    }

    /** Deleted topics included, so it never falls. */
    public synchronized long total(Flow flow) {
        return nameless.total(flow)
                + topics.values().stream().mapToLong(topic -> topic.total(flow)).sum();
    }

    // Asked again under the lock, so that a topic that was deleted just now does not come back.
    private synchronized TopicTraffic open(String topic) {
        return exists(topic) ? topics.computeIfAbsent(topic, name -> new TopicTraffic()) : nameless;
    }

    private boolean exists(String topic) {
        return metadata.snapshot().topics().containsKey(topic);
    }

    private synchronized void forget(String topic) {
        TopicTraffic traffic = topics.remove(topic);
        if (traffic != null) {
            Stream.of(Flow.values()).forEach(flow -> nameless.add(flow, traffic.total(flow)));
        }
    }
}
