package io.rookery.healing.rebuild;

import io.rookery.controller.healing.ClusterFacts;
import io.rookery.healing.loop.HealingSettings;
import io.rookery.settings.BrokerSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The settings that one decision keeps to. */
record RebuildLimits(int maxPartitions, int maxGoneBrokers, int minFreePercent) {
    static RebuildLimits of(BrokerSettings settings) {
        return new RebuildLimits(
                settings.get(RebuildSettings.MAX_PARTITIONS),
                settings.get(RebuildSettings.MAX_GONE_BROKERS),
                settings.get(HealingSettings.MIN_FREE_PERCENT));
    }

    /** Why so wide a failure is left to a person: it is more likely a network's or a power supply's, and passes, and the brokers that are left have enough to do. */
    Optional<String> wideFailure(ClusterFacts cluster) {
        Set<Integer> gone = cluster.goneBrokers().keySet();
        String cure = " Start them, or give up those that will not return with 'rookery drain'.";
        if (gone.size() > maxGoneBrokers
                || (gone.size() > 1
                        && 3 * gone.size() > gone.size() + cluster.brokers().size())) {
            return Optional.of("Too many brokers are gone at once: " + gone + "." + cure);
        }
        Map<String, List<Integer>> byRack = new TreeMap<>();
        gone.forEach(broker -> cluster.rackOf(broker)
                .ifPresent(rack ->
                        byRack.computeIfAbsent(rack, any -> new ArrayList<>()).add(broker)));
        cluster.brokers().keySet().forEach(broker -> cluster.rackOf(broker).ifPresent(byRack::remove));
        // A rack of one broker is one failed machine like any other.
        return byRack.entrySet().stream()
                .filter(rack -> rack.getValue().size() > 1)
                .findFirst()
                .map(rack ->
                        "All the brokers of rack '%s' are gone: %s.%s".formatted(rack.getKey(), rack.getValue(), cure));
    }
}
