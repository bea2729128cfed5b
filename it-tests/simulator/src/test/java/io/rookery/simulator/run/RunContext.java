package io.rookery.simulator.run;

import io.rookery.api.metadata.InternalTopics;
import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.Simulation;
import io.rookery.simulator.SimulatedCluster;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the parts of a run share.
 *
 * @param cancelled the partitions whose move the operator has asked to cancel
 */
record RunContext(
        SimulatedCluster cluster,
        SeededChoices choices,
        List<Machine> machines,
        List<String> directories,
        Histories histories,
        boolean hasQueue,
        boolean hasTrace,
        Tiering tiering,
        RoutedTopics routed,
        Set<TopicPartition> cancelled) {
    /** Lives through the whole run, and takes every kind of write. */
    static final List<TopicPartition> ORDERS =
            List.of(new TopicPartition("orders", 0), new TopicPartition("orders", 1));
    /** Is trimmed, deleted and created again. */
    static final TopicPartition SCRATCH = new TopicPartition("scratch", 0);

    static final TopicPartition OFFSETS = new TopicPartition(InternalTopics.OFFSETS, 0);
    static final TopicPartition TRANSACTIONS = new TopicPartition(InternalTopics.TRANSACTIONS, 0);
    static final TopicPartition PROGRESS = new TopicPartition(InternalTopics.PROGRESS, 0);
    static final TopicPartition TRACE = new TopicPartition(InternalTopics.TRACE, 0);
    static final TopicPartition JOBS = new TopicPartition("jobs", 0);
    static final TopicPartition DEAD_LETTERS = new TopicPartition("dlq.jobs", 0);
    static final List<TopicPartition> COMPACTED = List.of(OFFSETS, TRANSACTIONS, PROGRESS);

    private static final List<TopicPartition> ALWAYS =
            List.of(ORDERS.get(0), ORDERS.get(1), SCRATCH, OFFSETS, TRANSACTIONS);

    /** Short time limits let a few simulated seconds hold many failovers. The seed picks the rest. */
    static RunContext of(long seed) {
        var cluster = new SimulatedCluster(seed);
        var choices = new SeededChoices(cluster.simulation.random());
        // The first draw of java.util.Random hardly differs between neighbouring seeds.
        choices.random().nextLong();
        List<String> directories = choices.oneIn(3) ? List.of("/data", "/more") : List.of("/data");
        int segmentBytes = choices.pick(List.of(1024, 4096, 1 << 20));
        // Not drawn, and in few runs, since its two topics add to every failover.
        boolean hasTrace = seed % 10 == 0;
        cluster.zooKeeper.grantSessionsOf(2000);
        cluster.with("log.dirs", String.join(",", directories))
                .with("rookery.failover.enable", !choices.oneIn(4))
                .with("rookery.heal.after.ms", choices.pick(List.of(0, 1500, 5000)))
                .with("rookery.handover.recovery.ms", 500)
                .with("rookery.handover.probe.bytes", 16)
                .with("rookery.balance.enable", choices.oneIn(5))
                .with("rookery.balance.interval.ms", 100)
                .with("rookery.balance.hot.bytes.per.second", 1)
                .with("rookery.controller.election.batch.size", seed % 3 == 0 ? 1 : 1000)
                .with("auto.create.topics.enable", false)
                .with("leader.imbalance.check.interval.seconds", choices.pick(List.of(3, 300)))
                .with("replica.lag.time.max.ms", choices.pick(List.of(700, 2000)))
                .with("replica.socket.timeout.ms", 2000)
                .with("replica.fetch.max.bytes", choices.pick(List.of(300, 1 << 20, 1 << 20)))
                .with("replica.high.watermark.checkpoint.interval.ms", choices.pick(List.of(1000, 5000)))
                .with("controller.socket.timeout.ms", 2000)
                .with("controlled.shutdown.retry.backoff.ms", 500)
                .with("log.segment.bytes", segmentBytes)
                // The topics override it, so a broker that forgets their settings soon deletes their records.
                .with("log.retention.ms", 1)
                .with("log.retention.check.interval.ms", 2000)
                .with("log.initial.task.delay.ms", 0)
                .with("log.segment.delete.delay.ms", 2000)
                .with("log.index.interval.bytes", 256)
                .with("log.flush.interval.messages", seed % 10 == 7 ? 1 : Long.MAX_VALUE)
                .with("rookery.scrub.interval.ms", 10_000)
                .with("log.flush.offset.checkpoint.interval.ms", choices.pick(List.of(2000, 60_000)))
                .with("log.cleaner.backoff.ms", 2000)
                .with("log.cleaner.io.buffer.size", 8192)
                .with("rookery.trace.enable", hasTrace)
                .with("rookery.trace.interval.ms", 2000)
                .with("rookery.trace.topic.num.partitions", 1)
                .with("offsets.topic.num.partitions", 1)
                .with("offsets.topic.segment.bytes", segmentBytes)
                .with("offsets.commit.timeout.ms", 1000)
                .with("rookery.progress.topic.num.partitions", 1)
                .with("group.share.min.record.lock.duration.ms", 1000)
                .with("transaction.state.log.num.partitions", 1)
                .with("transaction.state.log.segment.bytes", segmentBytes)
                .with("transaction.abort.timed.out.transaction.cleanup.interval.ms", 1000);
        var histories = new Histories();
        List<Machine> machines = IntStream.rangeClosed(1, choices.pick(List.of(3, 3, 4, 4, 5)))
                .mapToObj(id -> new Machine(id, cluster, choices, histories))
                .toList();
        var tiering = new Tiering(seed, cluster, choices);
        if (!hasRoutes(seed)) {
            return new RunContext(
                    cluster,
                    choices,
                    machines,
                    directories,
                    histories,
                    choices.between(1, 10) <= 3,
                    hasTrace,
                    tiering,
                    RoutedTopics.NONE,
                    new HashSet<>());
        }
        int mostAhead = choices.pick(List.of(0, 40, 1500, 1500));
        machines.forEach(machine -> cluster.withClockAhead(machine.id(), choices.between(-mostAhead, mostAhead)));
        return new RunContext(
                cluster,
                choices,
                machines,
                directories,
                histories,
                false,
                hasTrace,
                tiering,
                RoutedTopics.pick(choices),
                new HashSet<>());
    }

    static boolean hasRoutes(long seed) {
        return seed % 4 == 1;
    }

    /** Those of the orders and the routes, which are never deleted. */
    List<TopicPartition> lastingPartitions() {
        return Stream.concat(ORDERS.stream(), routed.partitions().stream()).toList();
    }

    Simulation simulation() {
        return cluster.simulation;
    }

    /** All that the run may have. */
    List<TopicPartition> partitions() {
        List<TopicPartition> all = new ArrayList<>(ALWAYS);
        all.addAll(routed.partitions());
        if (hasQueue) {
            all.addAll(List.of(JOBS, DEAD_LETTERS));
        }
        if (hasQueue || routed.exist() || tiering.isOn() || hasTrace) {
            all.add(PROGRESS);
        }
        if (hasTrace) {
            all.add(TRACE);
        }
        return all;
    }

    List<Integer> brokers() {
        return machines.stream().map(Machine::id).toList();
    }

    /** All but one that is gone for good. */
    List<Machine> remaining() {
        return machines.stream().filter(machine -> !machine.isGone()).toList();
    }

    Machine machine(int broker) {
        return machines.get(broker - 1);
    }
}
