package io.rookery.replication.replica;

import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import java.util.List;

/**
 * What the controller says of a partition.
 *
 * @param adding those of the replicas that a reassignment is bringing in
 * @param removing those that it is taking away
 * @param minimumIsr with a smaller ISR the controller takes the replicas that left it for complete
 * @param throttleBytesPerSecond for the adding replicas; 0 for none
 */
public record LeaderAndIsr(
        TopicPartition id,
        Uuid topicId,
        LeaderAndEpoch term,
        int partitionEpoch,
        List<Integer> replicas,
        List<Integer> adding,
        List<Integer> removing,
        List<Integer> isr,
        int minimumIsr,
        long throttleBytesPerSecond) {
    /** Without a throttle. */
    public LeaderAndIsr(
            TopicPartition id,
            Uuid topicId,
            LeaderAndEpoch term,
            int partitionEpoch,
            List<Integer> replicas,
            List<Integer> adding,
            List<Integer> removing,
            List<Integer> isr,
            int minimumIsr) {
        this(id, topicId, term, partitionEpoch, replicas, adding, removing, isr, minimumIsr, 0);
    }

    /** Whether a reassignment is under way that will leave this broker with the only replica. */
    public boolean isReassigningToOnly(int broker) {
        return !removing.isEmpty() && !removing.contains(broker) && replicas.size() == removing.size() + 1;
    }
}
