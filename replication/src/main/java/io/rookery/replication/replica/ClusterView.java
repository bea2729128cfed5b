package io.rookery.replication.replica;

import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import java.util.List;
import java.util.Optional;

/** What replication needs to know of partitions and brokers other than its own. Any thread may ask. */
public interface ClusterView {
    Optional<String> topicName(Uuid topicId);

    /** Empty if there is no such partition. */
    Optional<LeaderAndEpoch> termOf(TopicPartition partition);

    /** As the controller last told all brokers. Empty if there is no such partition. */
    List<Integer> isrOf(TopicPartition partition);

    /** 0 if there is no such partition. */
    int replicaCountOf(TopicPartition partition);

    Optional<String> rackOf(int brokerId);

    boolean isLive(int brokerId);
}
