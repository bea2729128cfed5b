package io.rookery.controller.placement;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** How many partitions each broker holds, and of how many it is the preferred leader. */
public final class BrokerLoad {
    private final Map<Integer, Integer> leaders = new HashMap<>();
    private final Map<Integer, Integer> replicas = new HashMap<>();

    public int leaders(int broker) {
        return leaders.getOrDefault(broker, 0);
    }

    public int replicas(int broker) {
        return replicas.getOrDefault(broker, 0);
    }

    /** Those that hold a replica, whether they run or not. */
    public List<Integer> brokers() {
        return replicas.keySet().stream()
                .filter(broker -> replicas(broker) > 0)
                .sorted()
                .toList();
    }

    public void add(List<Integer> partition) {
        count(partition, 1);
    }

    public void remove(List<Integer> partition) {
        count(partition, -1);
    }

    public BrokerLoad copy() {
        var copy = new BrokerLoad();
        copy.leaders.putAll(leaders);
        copy.replicas.putAll(replicas);
        return copy;
    }

    private void count(List<Integer> partition, int change) {
        if (!partition.isEmpty()) {
            leaders.merge(partition.get(0), change, Integer::sum);
        }
        partition.forEach(broker -> replicas.merge(broker, change, Integer::sum));
    }
}
