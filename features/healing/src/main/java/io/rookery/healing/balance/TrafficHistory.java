package io.rookery.healing.balance;

import io.rookery.healing.plan.ClusterLayout;
import io.rookery.healing.plan.PartitionPlacement;
import io.rookery.healing.plan.Traffic;
import io.rookery.protocol.TopicPartition;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Moving averages of the measured traffic. They are kept by partition, so they stay right when a partition moves. */
final class TrafficHistory {
    private static final double BUSY = 1.1;

    private record Average(double bytesIn, double bytesOut) {
        static final Average ZERO = new Average(0, 0);

        Average towards(Traffic sample, double weight) {
            return new Average(
                    bytesIn + weight * (sample.bytesIn() - bytesIn),
                    bytesOut + weight * (sample.bytesOut() - bytesOut));
        }

        Traffic rounded() {
            return new Traffic(Math.round(bytesIn), Math.round(bytesOut));
        }
    }

    private Map<TopicPartition, Average> partitions = Map.of();
    /** For each broker, the share of the time for which it has carried a tenth more than the mean. */
    private Map<Integer, Double> busyShares = Map.of();

    private long measuredMillis;

    /**
     * Until a whole window has been measured, the average is the plain one. A partition that comes later starts from
     * zero, so that the first filling of a topic moves nothing.
     *
     * @param sample the traffic during the last millis; a partition that it lacks keeps its average
     */
    void add(ClusterLayout layout, Map<TopicPartition, Traffic> sample, long millis, long windowMillis) {
        measuredMillis += millis;
        double weight = Math.min(1, (double) millis / Math.min(measuredMillis, windowMillis));
        Map<TopicPartition, Average> averages = new HashMap<>();
        for (PartitionPlacement placement : layout.placements()) {
            Average old = partitions.getOrDefault(placement.partition(), Average.ZERO);
            Traffic measured = sample.get(placement.partition());
            averages.put(placement.partition(), measured == null ? old : old.towards(measured, weight));
        }
        partitions = averages;

        Map<Integer, Long> carried =
                layout.with(id -> sample.getOrDefault(id, average(id))).trafficByBroker();
        double mean = layout.brokers().stream()
                .filter(broker -> !broker.isDrained())
                .mapToLong(broker -> carried.getOrDefault(broker.id(), 0L))
                .average()
                .orElse(0);
        Map<Integer, Double> shares = new HashMap<>();
        carried.forEach((broker, bytes) -> {
            double old = busyShares.getOrDefault(broker, 0.0);
            shares.put(broker, old + weight * ((bytes > BUSY * mean ? 1 : 0) - old));
        });
        busyShares = shares;
    }

    Traffic average(TopicPartition partition) {
        return partitions.getOrDefault(partition, Average.ZERO).rounded();
    }

    /** One great burst raises an average for long, but does not put its broker among these. */
    Set<Integer> mostlyBusy() {
        return busyShares.entrySet().stream()
                .filter(share -> share.getValue() > 0.5)
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }
}
