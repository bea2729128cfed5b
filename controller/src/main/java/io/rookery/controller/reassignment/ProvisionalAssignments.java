package io.rookery.controller.reassignment;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.placement.AddedReplicaPlacer;
import io.rookery.controller.placement.BrokerLoad;
import io.rookery.controller.state.ClusterState;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.PartitionPhase;
import io.rookery.protocol.ReplicationFactor;
import io.rookery.registry.cluster.BrokerInfo;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.topics.NewTopic;
import io.rookery.registry.topics.ReassignmentOwner;
import io.rookery.registry.topics.ReplicaAssignment;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Adds replicas to the partitions that were created with fewer than the default for want of brokers, as brokers join.
 * Each addition is an ordinary reassignment. One that somebody asks for, or cancels, ends the partition's part in this.
 */
public final class ProvisionalAssignments {
    private static final Logger LOG = LoggerFactory.getLogger(ProvisionalAssignments.class);

    private final ControllerContext context;
    private final ClusterState cluster;
    private final Reassignments reassignments;
    private final Set<ControlledPartition> due = new LinkedHashSet<>();
    private List<BrokerInfo> lastHosts = List.of();
    private boolean warned;

    public ProvisionalAssignments(ControllerContext context, Reassignments reassignments) {
        this.context = context;
        this.cluster = context.cluster();
        this.reassignments = reassignments;
    }

    /** For whoever has stored a new topic, since the controller may be Kafka's. */
    public static void logCreation(NewTopic topic) {
        topic.layout()
                .provisionalFactor()
                .ifPresent(factor -> LOG.info(
                        "Topic {} has replication factor {}, as no more brokers are running that are not drained. It gains replicas as brokers join or are given back, until it has {}",
                        topic.name(),
                        factor,
                        ReplicationFactor.DEFAULT));
    }

    /** Call it with the partitions that an event has changed. Those that can grow now do so in one later event. */
    public void notice(Collection<ControlledPartition> changed) {
        context.events().checkOwner();
        List<BrokerInfo> hosts = hosts();
        boolean sameHosts = hosts.equals(lastHosts);
        lastHosts = hosts;
        warned &= sameHosts;
        List<ControlledPartition> provisional = (sameHosts ? changed : cluster.partitions())
                .stream()
                        .filter(partition -> partition.assignment().provisional() && !partition.isDeleting())
                        .toList();
        boolean queued = !due.isEmpty();
        provisional.stream().filter(partition -> canGrow(partition, hosts)).forEach(due::add);
        if (!queued && !due.isEmpty()) {
            context.events().submit(this::grow);
        }
        if (!warned && !provisional.isEmpty()) {
            warnOfAbsentBrokers(provisional);
        }
    }

    private CompletionStage<Void> grow() {
        context.events().checkOwner();
        List<BrokerInfo> hosts = hosts();
        BrokerLoad load = cluster.load();
        Map<ControlledPartition, ReplicaAssignment> planned = new LinkedHashMap<>();
        for (ControlledPartition partition : due) {
            if (canGrow(partition, hosts)) {
                load.remove(partition.replicas());
                List<Integer> target =
                        AddedReplicaPlacer.place(kept(partition), ReplicationFactor.DEFAULT, hosts, load);
                load.add(target);
                planned.put(partition, partition.assignment().growingTo(target));
            }
        }
        due.clear();
        return reassignments.start(
                ReassignmentTargets.ofPlanned(planned, cluster).accepted());
    }

    // Without a leader there is nothing to copy from. The election that gives it one brings the partition here again.
    private boolean canGrow(ControlledPartition partition, List<BrokerInfo> hosts) {
        return partition.assignment().provisional()
                && partition.assignment().owner() == ReassignmentOwner.REQUEST
                && partition.phase() == PartitionPhase.ONLINE
                && kept(partition).size() < ReplicationFactor.DEFAULT
                && hosts.stream().anyMatch(host -> !partition.replicas().contains(host.id()));
    }

    /** A broker that went away while it was being filled gives way to another, or the reassignment would wait for it. */
    private List<Integer> kept(ControlledPartition partition) {
        Set<Integer> holders =
                partition.state().orElseThrow().eligibility().holders().keySet();
        return partition.replicas().stream()
                .filter(broker -> !partition.assignment().adding().contains(broker)
                        || cluster.broker(broker).isPresent()
                        || holders.contains(broker))
                .toList();
    }

    private List<BrokerInfo> hosts() {
        return cluster.brokers().stream()
                .filter(broker -> !cluster.isLeaving(broker.id()) && !cluster.isDrained(broker.id()))
                .map(LiveBroker::info)
                .toList();
    }

    private void warnOfAbsentBrokers(List<ControlledPartition> provisional) {
        List<Integer> absent = cluster.load().brokers().stream()
                .filter(broker -> cluster.broker(broker).isEmpty())
                .toList();
        List<ControlledPartition> waiting = provisional.stream()
                .filter(partition -> partition.replicas().size() < ReplicationFactor.DEFAULT
                        && !partition.replicas().containsAll(absent))
                .toList();
        if (!waiting.isEmpty()) {
            warned = true;
            LOG.warn(
                    "{} partitions, such as {}, have fewer than {} replicas because the brokers {} are down. Start those or others, and the replicas are added.",
                    waiting.size(),
                    waiting.get(0),
                    ReplicationFactor.DEFAULT,
                    absent);
        }
    }
}
