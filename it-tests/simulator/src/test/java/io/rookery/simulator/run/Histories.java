package io.rookery.simulator.run;

import static java.util.Objects.requireNonNull;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.replication.replica.Replica;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The history of every partition that a run has seen. */
final class Histories {
    /** A topic that is created again has another history. */
    private record Key(Uuid topicId, TopicPartition partition) {}

    private final Map<Key, History> histories = new HashMap<>();
    private final Map<TopicPartition, History> latest = new HashMap<>();
    private final Set<String> committedValues = new HashSet<>();

    /** For a partition whose topic is never deleted. */
    History of(TopicPartition partition) {
        return requireNonNull(latest.get(partition));
    }

    History of(Replica replica) {
        return histories.computeIfAbsent(new Key(replica.log().topicId(), replica.id()), key -> {
            var history = new History(key.partition(), committedValues);
            latest.put(key.partition(), history);
            return history;
        });
    }
}
