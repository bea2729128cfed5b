package io.rookery.testkit;

import io.rookery.coordinator.progress.ProgressSettings;
import io.rookery.runtime.StartupException;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ClusterSettings;
import io.rookery.settings.GroupSettings;
import io.rookery.settings.ReplicationSettings;
import io.rookery.settings.TransactionSettings;
import io.rookery.settings.ZooKeeperSettings;
import io.rookery.tracing.TracingSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The broker settings that a test's cluster has on top of those of any local cluster. */
final class Overrides {
    private static final List<String> RESERVED =
            List.of("broker.id", "listeners", "advertised.listeners", "log.dir", "log.dirs", "zookeeper.connect");

    private Overrides() {}

    /** A test has nobody to read a warning, so a setting that would be ignored is refused. */
    static Map<String, String> of(int brokers, Map<String, String> given) {
        RESERVED.stream().filter(given::containsKey).findFirst().ifPresent(name -> {
            throw new IllegalArgumentException("The test kit sets " + name + " itself. Leave it out.");
        });
        List<String> warnings = check(given).warnings();
        if (!warnings.isEmpty()) {
            throw new IllegalArgumentException(
                    "Correct or remove each setting that would have no effect. " + String.join(" ", warnings));
        }
        // With Kafka's defaults, a test's first group or transaction would wait for seconds.
        Map<String, String> settings = new HashMap<>();
        settings.put(GroupSettings.INITIAL_REBALANCE_DELAY_MS.name(), "0");
        settings.put(GroupSettings.OFFSETS_PARTITIONS.name(), "3");
        settings.put(TransactionSettings.LOG_PARTITIONS.name(), "3");
        settings.put(ProgressSettings.PARTITIONS.name(), "3");
        settings.put(TracingSettings.PARTITIONS.name(), "1");
        // The cluster never grows, and its data ends with the test.
        String replicas = String.valueOf(Math.min(3, brokers));
        String inSync = String.valueOf(Math.min(2, brokers));
        settings.put(ClusterSettings.DEFAULT_REPLICATION_FACTOR.name(), replicas);
        settings.put(GroupSettings.OFFSETS_REPLICATION_FACTOR.name(), replicas);
        settings.put(TransactionSettings.LOG_REPLICATION_FACTOR.name(), replicas);
        settings.put(ReplicationSettings.MIN_IN_SYNC_REPLICAS.name(), inSync);
        settings.put(TransactionSettings.LOG_MIN_ISR.name(), inSync);
        settings.put(ReplicationSettings.FLUSH_BEFORE_ACK.name(), "never");
        settings.putAll(given);
        return settings;
    }

    private static BrokerSettings check(Map<String, String> given) {
        Map<String, String> complete = new HashMap<>(given);
        complete.put(ZooKeeperSettings.CONNECT.name(), "localhost");
        try {
            return BrokerSettings.of(complete);
        } catch (StartupException refusal) {
            throw new IllegalArgumentException(refusal.getMessage(), refusal);
        }
    }
}
