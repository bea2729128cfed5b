package io.rookery.simulator.run;

import com.fasterxml.jackson.databind.JsonNode;
import io.rookery.api.metadata.PartitionMetadata;
import io.rookery.console.metrics.BrokerMetrics;
import io.rookery.log.Log;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.replication.replica.Replica;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Says what still keeps a cluster from being whole. */
record Health(RunContext stage) {
    Optional<String> complaint() {
        List<BrokerMetrics> brokers = stage.machines().stream()
                .flatMap(machine -> machine.metrics().stream())
                .toList();
        if (brokers.size() < stage.remaining().size()) {
            return Optional.of("only brokers %s have started"
                    .formatted(brokers.stream().map(BrokerMetrics::brokerId).toList()));
        }
        int controllers =
                brokers.stream().mapToInt(BrokerMetrics::activeControllers).sum();
        if (controllers != 1) {
            return Optional.of("there are " + controllers + " controllers");
        }
        MemoryZooKeeper zooKeeper = stage.cluster().zooKeeper;
        if (zooKeeper.children("/brokers/ids").size() < brokers.size()) {
            return Optional.of("only brokers " + zooKeeper.children("/brokers/ids") + " are registered");
        }
        if (!zooKeeper.children("/admin/delete_topics").isEmpty()) {
            return Optional.of("a topic is still being deleted");
        }
        return stage.partitions().stream()
                .flatMap(id -> brokers.stream()
                        .flatMap(broker -> complaint(broker, id).stream()
                                .map(fault -> "broker %d %s for %s, whose state is %s"
                                        .formatted(
                                                broker.brokerId(),
                                                fault,
                                                id,
                                                stage.cluster().state(id)))))
                .findFirst()
                .or(new RottingBytes(stage)::complaint);
    }

    // An internal topic that was made while brokers were down grows by a move. Whoever cancels that ends the growth.
    private boolean hasItsReplicas(TopicPartition id, int count) {
        if (count >= Operator.REPLICAS
                || !id.topic().startsWith("__")
                || !stage.cancelled().contains(id)) {
            return count == Operator.REPLICAS;
        }
        return stage.cluster()
                .zooKeeper
                .text("/brokers/topics/" + id.topic())
                .filter(text -> !text.contains("\"provisional\""))
                .isPresent();
    }

    private Optional<String> complaint(BrokerMetrics broker, TopicPartition id) {
        Optional<PartitionMetadata> known = broker.metadata().snapshot().partition(id);
        if (stage.cluster().zooKeeper.text("/brokers/topics/" + id.topic()).isEmpty()) {
            return known.map(state -> "still has the metadata " + state);
        }
        JsonNode stored = stage.cluster().state(id);
        var term = new LeaderAndEpoch(
                stored.path("leader").asInt(), stored.path("leader_epoch").asInt());
        Set<Integer> isr = stage.cluster().isr(id);
        boolean settled = known.filter(state -> state.term().equals(term)
                        && hasItsReplicas(id, state.replicas().size())
                        && isr.stream()
                                .noneMatch(member -> stage.machine(member).isGone())
                        && isr.equals(Set.copyOf(state.replicas()))
                        && isr.equals(Set.copyOf(state.isr())))
                .isPresent();
        if (!settled) {
            boolean lacksReplicas =
                    known.filter(state -> !isr.containsAll(state.replicas())).isPresent();
            return Optional.of((lacksReplicas ? "has replicas outside the ISR in " : "has the metadata ") + known);
        }
        Optional<Replica> replica = broker.replicas().find(id);
        if (!isr.contains(broker.brokerId())) {
            return replica.filter(stray -> stray.term().leader() != LeaderAndEpoch.NO_LEADER)
                    .map(stray -> "still has the role " + stray.term());
        }
        if (replica.filter(hosted -> hosted.term().equals(term)).isEmpty()) {
            return Optional.of("has the role " + replica.map(Replica::term));
        }
        Log log = replica.get().log();
        long committed = stage.histories().of(replica.get()).endOffset();
        return log.highWatermark() == committed && log.endOffset() == committed
                ? Optional.empty()
                : Optional.of("has the high watermark %d and the end %d, not %d,"
                        .formatted(log.highWatermark(), log.endOffset(), committed));
    }
}
