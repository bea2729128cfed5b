package io.rookery.cli.cluster;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.BrokerCalls;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.ConfigCalls;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.client.FullDisk;
import io.rookery.cli.client.TieringListing;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import io.rookery.cli.console.Words;
import io.rookery.cli.scrub.DamageListing;
import io.rookery.cli.stray.Stray;
import io.rookery.cli.stray.StrayListing;
import io.rookery.config.TopicDescriptions;
import io.rookery.protocol.MinimumIsr;
import io.rookery.protocol.ReplicationFactor;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListPartitionReassignmentsOptions;
import org.apache.kafka.clients.admin.PartitionReassignment;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.RetriableException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

/** {@code rookery health}. */
@Command(
        name = "health",
        header = "Show the partitions that are in trouble, and exit with 1 if there are any.",
        description =
                "An offline partition has no leader. One that is below-minimum has fewer in-sync replicas than min.insync.replicas, and refuses acks=all. A disk-full one is led from a disk that is nearly full; every such disk is named. An under-replicated one works, with a replica missing. Each is counted once, as the worst that applies. It also exits with 1 if no controller is at work, a broker cannot use ZooKeeper or remote storage, or a replica has damaged records, whose offsets it lists. Logs that brokers have set aside are counted too, and do not change the exit code. It also names the topics that got fewer replicas by default than the cluster has brokers for.",
        footer = {"%nExample:", "  until rookery health; do sleep 5; done"})
public final class HealthCommand implements Callable<Integer> {
    private record Disks(List<FullDisk> full, List<Stray> strays, DamageListing damage, TieringListing tiering) {}

    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Override
    public Integer call() {
        try (AdminConnection connection = cluster.connect()) {
            SortedMap<Integer, Node> brokers = connection.brokers();
            Set<Integer> running = brokers.keySet();
            List<DescribedPartition> partitions = connection.allPartitions();
            var calls = new BrokerCalls(cluster, AdminConnection.BRIEFLY_MILLIS);
            var directories = calls.describeLogDirs(brokers.values());
            List<FullDisk> full = FullDisk.among(directories, calls);
            var coordination = CoordinationHealth.of(directories, connection.hasController());
            // Any broker may be asked for a topic's settings, and one without ZooKeeper would not answer.
            boolean readsSettings = coordination.cutOff().isEmpty();
            Map<DescribedPartition, PartitionProblem> problems = withFullDisks(
                    readsSettings ? diagnose(connection, partitions) : diagnoseByMetadata(partitions),
                    partitions,
                    full);
            List<String> awaiting = !readsSettings
                    ? List.of()
                    : awaitingReplicas(
                            connection,
                            partitions,
                            running.size() + down(running, partitions).size());
            List<Stray> strays = StrayListing.of(brokers.values(), directories).strays();
            DamageListing damage = DamageListing.of(directories.keySet(), calls);
            var tiering = TieringListing.of(directories.keySet(), Optional.empty(), calls);
            boolean healthy = show(
                    running, partitions, problems, awaiting, new Disks(full, strays, damage, tiering), coordination);
            return healthy ? ExitCode.OK : ExitCode.SOFTWARE;
        }
    }

    private static Map<DescribedPartition, PartitionProblem> diagnoseByMetadata(List<DescribedPartition> partitions) {
        Map<DescribedPartition, PartitionProblem> problems = new LinkedHashMap<>();
        partitions.forEach(partition ->
                PartitionProblem.of(partition, 0, 1).ifPresent(problem -> problems.put(partition, problem)));
        return problems;
    }

    private static Map<DescribedPartition, PartitionProblem> diagnose(
            AdminConnection connection, List<DescribedPartition> partitions) {
        List<DescribedPartition> suspects = partitions.stream()
                .filter(partition -> PartitionProblem.of(partition, 0, 1).isPresent())
                .toList();
        if (suspects.isEmpty()) {
            return Map.of();
        }
        // A cluster in trouble may have no controller to ask.
        var briefly = new ListPartitionReassignmentsOptions().timeoutMs(AdminConnection.BRIEFLY_MILLIS);
        Map<TopicPartition, PartitionReassignment> reassignments = connection
                .awaitUnless(
                        RetriableException.class,
                        connection.admin().listPartitionReassignments(briefly).reassignments(),
                        "list the reassignments")
                .orElse(Map.of());
        Map<ConfigResource, Config> settings = new ConfigCalls(connection)
                .readAvailable(suspects.stream()
                        .map(partition -> ConfigCalls.topic(partition.id().topic()))
                        .distinct()
                        .toList());
        Map<DescribedPartition, PartitionProblem> problems = new LinkedHashMap<>();
        for (DescribedPartition partition : suspects) {
            PartitionReassignment reassignment = reassignments.get(partition.id());
            Config config = settings.get(ConfigCalls.topic(partition.id().topic()));
            if (config != null) {
                int adding =
                        reassignment == null ? 0 : reassignment.addingReplicas().size();
                PartitionProblem.of(
                                partition,
                                adding,
                                minimumInSync(config, partition.replicas().size() - adding))
                        .ifPresent(problem -> problems.put(partition, problem));
            }
        }
        return problems;
    }

    /** To be led from a full disk is worse than to lack a replica, and not as bad as to refuse writes already. */
    private static Map<DescribedPartition, PartitionProblem> withFullDisks(
            Map<DescribedPartition, PartitionProblem> diagnosed,
            List<DescribedPartition> partitions,
            List<FullDisk> full) {
        Map<DescribedPartition, PartitionProblem> problems = new LinkedHashMap<>();
        for (DescribedPartition partition : partitions) {
            PartitionProblem problem = diagnosed.get(partition);
            if ((problem == null || problem == PartitionProblem.UNDER_REPLICATED)
                    && full.stream().anyMatch(disk -> disk.holdsLeaderOf(partition))) {
                problems.put(partition, PartitionProblem.DISK_FULL);
            } else if (problem != null) {
                problems.put(partition, problem);
            }
        }
        return problems;
    }

    /** A topic's default is that of its largest partition, and this one may be smaller. */
    private static int minimumInSync(Config config, int replicas) {
        ConfigEntry entry = config.get("min.insync.replicas");
        int described = Integer.parseInt(entry.value());
        return entry.isDefault() ? Math.min(described, MinimumIsr.DEFAULT.forReplicas(replicas)) : described;
    }

    /** The topics that got fewer replicas by default than the cluster's brokers, running or not, have room for. */
    private static List<String> awaitingReplicas(
            AdminConnection connection, List<DescribedPartition> partitions, int brokers) {
        int possible = Math.min(brokers, ReplicationFactor.DEFAULT);
        List<ConfigResource> small = partitions.stream()
                .filter(partition -> partition.replicas().size() < possible)
                .map(partition -> ConfigCalls.topic(partition.id().topic()))
                .distinct()
                .toList();
        return new ConfigCalls(connection)
                .readAvailable(small).entrySet().stream()
                        .filter(topic -> Optional.ofNullable(topic.getValue().get(TopicDescriptions.PROVISIONAL_FACTOR))
                                .filter(factor -> Integer.parseInt(factor.value()) < possible)
                                .isPresent())
                        .map(topic -> topic.getKey().name())
                        .sorted()
                        .toList();
    }

    private static List<Integer> down(Set<Integer> running, List<DescribedPartition> partitions) {
        return partitions.stream()
                .flatMap(partition -> partition.replicas().stream())
                .filter(id -> !running.contains(id))
                .distinct()
                .sorted()
                .toList();
    }

    /** Returns whether the cluster is healthy. */
    private boolean show(
            Set<Integer> running,
            List<DescribedPartition> partitions,
            Map<DescribedPartition, PartitionProblem> problems,
            List<String> awaiting,
            Disks disks,
            CoordinationHealth coordination) {
        List<FullDisk> full = disks.full();
        List<Stray> strays = disks.strays();
        List<Integer> down = down(running, partitions);
        var table = new Table("TOPIC", "PARTITION", "PROBLEM", "LEADER", "REPLICAS", "IN-SYNC");
        problems.forEach((partition, problem) -> table.add(
                partition.id().topic(),
                partition.id().partition(),
                problem.label(),
                partition.leader(),
                partition.replicas(),
                partition.inSync()));
        int offline = Collections.frequency(problems.values(), PartitionProblem.OFFLINE);
        int belowMinimum = Collections.frequency(problems.values(), PartitionProblem.BELOW_MINIMUM);
        int underReplicated = Collections.frequency(problems.values(), PartitionProblem.UNDER_REPLICATED);
        int diskFull = Collections.frequency(problems.values(), PartitionProblem.DISK_FULL);
        boolean healthy = problems.isEmpty()
                && awaiting.isEmpty()
                && full.isEmpty()
                && disks.damage().isEmpty()
                && disks.tiering().troubles().isEmpty()
                && coordination.isSound();
        Object data = Json.object(
                "healthy",
                healthy,
                "brokers_running",
                running,
                "brokers_down",
                down,
                "partitions",
                partitions.size(),
                "offline",
                offline,
                "below_minimum",
                belowMinimum,
                "under_replicated",
                underReplicated,
                "disk_full",
                diskFull,
                "full_disks",
                full.stream()
                        .map(disk -> Json.object("broker", disk.broker(), "directory", disk.directory()))
                        .toList(),
                "coordination_problems",
                coordination.problems(),
                "controller_faults",
                coordination.faults(),
                "topics_awaiting_replicas",
                awaiting,
                "damaged",
                disks.damage().table(),
                "remote_storage_problems",
                disks.tiering().troubles(),
                "stray_logs",
                strays.size(),
                "problems",
                table);
        String size = Words.count(partitions.size(), "partition") + " on " + Words.count(running.size(), "broker");
        String absent = down.isEmpty() ? "" : " Brokers down: " + Words.some(down) + ".";
        String onDisks = (full.isEmpty() ? "" : " " + FullDisk.describe(full))
                + disks.damage().describe()
                + disks.tiering().describe();
        String few = awaiting.isEmpty()
                ? ""
                : " These topics were created with too few replicas, and gain more once the brokers are up and not drained, and the controller is Rookery's: "
                        + Words.some(awaiting) + ".";
        String notes = absent + coordination.describe() + onDisks + few + aside(strays);
        if (!disks.damage().isEmpty()) {
            console.tell(disks.damage().table());
            console.tell("");
        }
        if (problems.isEmpty()) {
            console.show(data, (healthy ? "Healthy: " : "Not healthy: ") + size + "." + notes);
        } else {
            console.show(
                    data,
                    table,
                    "Not healthy: %d offline, %d below-minimum%s and %d under-replicated, of %s.%s"
                            .formatted(
                                    offline,
                                    belowMinimum,
                                    diskFull == 0 ? "" : ", " + diskFull + " disk-full",
                                    underReplicated,
                                    size,
                                    notes));
        }
        return healthy;
    }

    private static String aside(List<Stray> strays) {
        List<String> topics =
                strays.stream().map(stray -> stray.log().topic()).distinct().toList();
        return strays.isEmpty()
                ? ""
                : " Set aside: %s, of %s. See 'rookery stray list'."
                        .formatted(Words.count(strays.size(), "log"), Words.some(topics));
    }
}
