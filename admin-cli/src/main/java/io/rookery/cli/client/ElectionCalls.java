package io.rookery.cli.client;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ElectionNotNeededException;
import org.apache.kafka.common.errors.EligibleLeadersNotAvailableException;
import org.apache.kafka.common.errors.PreferredLeaderNotAvailableException;

/** Asks the controller for leader elections. */
public record ElectionCalls(AdminConnection connection) {
    /** The partitions that got a new leader, and why others could not. One that needed none is in neither. */
    public record Outcome(List<TopicPartition> elected, Map<TopicPartition, String> refused) {}

    public Outcome hold(ElectionType type, Set<TopicPartition> partitions) {
        SortedMap<TopicPartition, Optional<Throwable>> answers = new TreeMap<>(DescribedPartition.ORDER);
        if (!partitions.isEmpty()) {
            answers.putAll(connection.await(
                    connection.admin().electLeaders(type, partitions).partitions(), "elect leaders"));
        }
        List<TopicPartition> elected = new ArrayList<>();
        Map<TopicPartition, String> refused = new LinkedHashMap<>();
        answers.forEach((partition, failure) -> {
            if (failure.isEmpty()) {
                elected.add(partition);
            } else if (!(failure.get() instanceof ElectionNotNeededException)) {
                refused.put(partition, reason(failure.get()));
            }
        });
        return new Outcome(elected, refused);
    }

    private static String reason(Throwable failure) {
        if (failure instanceof PreferredLeaderNotAvailableException) {
            return "The preferred leader is down or not in sync.";
        }
        return failure instanceof EligibleLeadersNotAvailableException
                ? "None of its replicas is running."
                : String.valueOf(failure.getMessage());
    }
}
