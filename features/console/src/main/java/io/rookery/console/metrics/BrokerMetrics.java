package io.rookery.console.metrics;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.metrics.BrokerCounters;
import io.rookery.controller.Controller;
import io.rookery.controller.ControllerStatus;
import io.rookery.log.manager.LogManager;
import io.rookery.protocol.message.DescribeLogDirsResponse.Coordination;
import io.rookery.registry.Registry;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.Replicas;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The parts of a running broker that monitoring reads. Any thread may ask, and nothing is worked out until it does. */
public record BrokerMetrics(
        BrokerContext context,
        Replicas replicas,
        Controller controller,
        LogManager logs,
        Supplier<Optional<String>> zooKeeperTrouble,
        List<BrokerModule> features) {
    public String clusterId() {
        return context.clusterId();
    }

    public int brokerId() {
        return context.brokerId();
    }

    public BrokerCounters counters() {
        return context.counters();
    }

    public MetadataCache metadata() {
        return context.metadata();
    }

    public Registry registry() {
        return context.registry();
    }

    public int leaders() {
        return count(Replica::isLeader);
    }

    /** Among those that this broker leads. */
    public int underReplicatedPartitions() {
        return count(replica -> replica.followers().areMissing());
    }

    /** Among those that this broker leads. */
    public int underMinIsrPartitions() {
        return count(replica -> replica.followers().areTooFew());
    }

    public int activeControllers() {
        return controller.counts().isActive() ? 1 : 0;
    }

    /** How this broker stands with ZooKeeper, and what it knows of the controller. */
    public Coordination coordination() {
        ControllerStatus status = controller.status();
        return new Coordination(
                true,
                registry().isConnected(),
                zooKeeperTrouble.get().orElse(null),
                status.holder().orElse(-1),
                status.isWorking(),
                status.recentFault().orElse(null));
    }

    /** Zero except on the controller, so that the sum over the brokers is the cluster's number. */
    public int offlinePartitions() {
        ClusterSnapshot cluster = metadata().snapshot();
        return activeControllers() == 0
                ? 0
                : (int) cluster.topics().values().stream()
                        .flatMap(topic -> topic.partitions().values().stream())
                        .filter(partition ->
                                !cluster.brokers().containsKey(partition.term().leader()))
                        .count();
    }

    private int count(Predicate<Replica> condition) {
        return (int) replicas.all().stream().filter(condition).count();
    }
}
