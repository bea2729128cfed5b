package io.rookery.controller.topic;

import static io.rookery.protocol.ErrorCode.INVALID_CONFIG;
import static io.rookery.protocol.ErrorCode.INVALID_PARTITIONS;
import static io.rookery.protocol.ErrorCode.INVALID_REPLICATION_FACTOR;
import static io.rookery.protocol.ErrorCode.INVALID_REPLICA_ASSIGNMENT;
import static io.rookery.protocol.ErrorCode.INVALID_REQUEST;
import static io.rookery.protocol.ErrorCode.INVALID_TOPIC_EXCEPTION;
import static io.rookery.protocol.ErrorCode.TOPIC_ALREADY_EXISTS;

import io.rookery.controller.context.ControllerConfig;
import io.rookery.controller.placement.BrokerLoad;
import io.rookery.controller.placement.ReplicaPlacer;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.ReplicationFactor;
import io.rookery.protocol.TopicNames;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.registry.cluster.BrokerInfo;
import io.rookery.registry.topics.NewTopic;
import io.rookery.registry.topics.ReplicaAssignment;
import io.rookery.registry.topics.TopicLayout;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Checks a request for a topic and turns it into what is to be stored. A refusal is an {@link ApiException}. */
public record TopicPlanner(ControllerConfig config, TopicConfigRules configRules, RandomGenerator random) {
    /** For one topic, and for all the topics of one request. */
    static final int MAX_NEW_PARTITIONS = 100_000;

    static final int USE_DEFAULT = -1;

    /**
     * Where a topic is to go.
     *
     * @param brokers all that are alive
     * @param isLeaving whether a broker is shutting down
     * @param isDrained whether a broker is to stay empty
     * @param load grows with each plan
     * @param topicWithCollisionKey the name of a topic that has a given {@link TopicNames#collisionKey}
     * @param topicNames asked only if the file system ignores case
     */
    record PlacementContext(
            List<BrokerInfo> brokers,
            IntPredicate isLeaving,
            IntPredicate isDrained,
            BrokerLoad load,
            Function<String, Optional<String>> topicWithCollisionKey,
            Supplier<Stream<String>> topicNames) {}

    static ApiException alreadyExists(String name) {
        return new ApiException(TOPIC_ALREADY_EXISTS, "Topic '%s' already exists.".formatted(name));
    }

    static void requireOneMention(long mentions) {
        if (mentions > 1) {
            throw new ApiException(
                    INVALID_REQUEST, "The request names this topic %d times. Name it once.".formatted(mentions));
        }
    }

    /** Brokers that are shutting down get new replicas only if the others are too few, and drained ones only if even that is not enough. */
    static List<BrokerInfo> hosts(List<BrokerInfo> live, IntPredicate isLeaving, IntPredicate isDrained, int factor) {
        List<BrokerInfo> inUse =
                live.stream().filter(broker -> !isDrained.test(broker.id())).toList();
        List<BrokerInfo> staying =
                inUse.stream().filter(broker -> !isLeaving.test(broker.id())).toList();
        if (staying.size() >= factor) {
            return staying;
        }
        return Stream.concat(inUse.stream(), live.stream().filter(broker -> isDrained.test(broker.id())))
                .limit(Math.max(factor, inUse.size()))
                .toList();
    }

    int partitionCount(CreateTopicsRequest.Topic requested) {
        if (!requested.assignments().isEmpty()) {
            return requested.assignments().size();
        }
        return requested.numPartitions() == USE_DEFAULT ? config.defaultPartitions() : requested.numPartitions();
    }

    NewTopic plan(CreateTopicsRequest.Topic requested, PlacementContext placement) {
        return plan(requested, config.defaultReplicationFactor(), placement);
    }

    /**
     * The checks are in Kafka's order, which decides the code when several fail.
     *
     * @param defaultFactor for a request that names none; if empty, the factor follows the number of brokers
     */
    NewTopic plan(CreateTopicsRequest.Topic requested, OptionalInt defaultFactor, PlacementContext placement) {
        String name = requested.name();
        Optional<String> rival = placement.topicWithCollisionKey().apply(TopicNames.collisionKey(name));
        if (rival.equals(Optional.of(name))) {
            throw alreadyExists(name);
        }
        Map<String, String> configs = configs(requested);
        int count = partitionCount(requested);
        if (count < 1 || count > MAX_NEW_PARTITIONS) {
            throw refusal(
                    INVALID_PARTITIONS,
                    name,
                    "it must have from 1 to %d partitions, not %d.".formatted(MAX_NEW_PARTITIONS, count));
        }
        OptionalInt chosenFactor = requested.replicationFactor() == USE_DEFAULT
                ? defaultFactor
                : OptionalInt.of(requested.replicationFactor());
        boolean placed = requested.assignments().isEmpty();
        List<List<Integer>> replicas = placed ? place(requested, count, chosenFactor, placement) : assigned(requested);
        TopicNames.validate(name);
        if (rival.isPresent()) {
            throw refusal(
                    INVALID_TOPIC_EXCEPTION,
                    name,
                    "it collides with topic '%s', as metrics cannot tell '.' from '_'. Choose another name."
                            .formatted(rival.get()));
        }
        if (configRules.ignoresCase()) {
            placement
                    .topicNames()
                    .get()
                    .filter(name::equalsIgnoreCase)
                    .findFirst()
                    .ifPresent(other -> {
                        throw refusal(
                                INVALID_TOPIC_EXCEPTION,
                                name,
                                "it would share its directories with topic '%s', as this broker's file system ignores case. Choose another name."
                                        .formatted(other));
                    });
        }
        Map<String, String> stored = configRules.validate(configs);
        Uuid id = requested.restoredId().isZero() ? Uuid.random(random) : requested.restoredId();
        var topic = new NewTopic(
                name,
                placed && chosenFactor.isEmpty() ? TopicLayout.byDefault(id, replicas) : TopicLayout.of(id, replicas),
                stored);
        int size = topic.sizeInBytes();
        if (size > TopicLayout.MAX_BYTES) {
            throw refusal(
                    INVALID_PARTITIONS,
                    name,
                    "its assignment and settings take %d bytes, and ZooKeeper has room for %d. Use fewer partitions or replicas."
                            .formatted(size, TopicLayout.MAX_BYTES));
        }
        replicas.forEach(placement.load()::add);
        return topic;
    }

    private static Map<String, String> configs(CreateTopicsRequest.Topic requested) {
        Map<String, String> configs = new TreeMap<>();
        for (CreateTopicsRequest.Config setting : requested.configs()) {
            if (setting.value() == null) {
                throw refusal(
                        INVALID_CONFIG,
                        requested.name(),
                        "the setting '%.200s' is null. Give it a value, or leave it out.".formatted(setting.name()));
            }
            configs.put(setting.name(), setting.value());
        }
        return configs;
    }

    private List<List<Integer>> place(
            CreateTopicsRequest.Topic requested, int count, OptionalInt chosenFactor, PlacementContext placement) {
        int live = placement.brokers().size();
        long inUse = placement.brokers().stream()
                .filter(broker -> !placement.isDrained().test(broker.id()))
                .count();
        int factor = chosenFactor.orElse((int) Math.max(1, Math.min(inUse, ReplicationFactor.DEFAULT)));
        if (factor < 1) {
            throw refusal(
                    INVALID_REPLICATION_FACTOR,
                    requested.name(),
                    "the replication factor must be at least 1, or -1 for the default, not %d.".formatted(factor));
        }
        if (factor > live) {
            throw refusal(
                    INVALID_REPLICATION_FACTOR,
                    requested.name(),
                    "replication factor %d exceeds the live broker count, %d. Start %d more, or lower the replication factor."
                            .formatted(factor, live, factor - live));
        }
        return ReplicaPlacer.place(
                count,
                factor,
                hosts(placement.brokers(), placement.isLeaving(), placement.isDrained(), factor),
                placement.load(),
                random);
    }

    // As in Kafka, a broker in an explicit assignment need not be alive.
    private static List<List<Integer>> assigned(CreateTopicsRequest.Topic requested) {
        if (requested.numPartitions() != USE_DEFAULT || requested.replicationFactor() != USE_DEFAULT) {
            throw refusal(
                    INVALID_REQUEST,
                    requested.name(),
                    "an assignment cannot go with a partition count or a replication factor. Set both to -1.");
        }
        List<CreateTopicsRequest.Assignment> sorted = requested.assignments().stream()
                .sorted(Comparator.comparingInt(CreateTopicsRequest.Assignment::partitionIndex))
                .toList();
        int factor = sorted.get(0).brokerIds().size();
        for (int index = 0; index < sorted.size(); index++) {
            List<Integer> brokers = sorted.get(index).brokerIds();
            if (sorted.get(index).partitionIndex() != index) {
                throw refusal(
                        INVALID_REPLICA_ASSIGNMENT,
                        requested.name(),
                        "the assignment must list each of the partitions 0 to %d once.".formatted(sorted.size() - 1));
            }
            if (!ReplicaAssignment.isWellFormed(brokers)) {
                throw refusal(
                        INVALID_REPLICA_ASSIGNMENT,
                        requested.name(),
                        "partition %d is assigned to %.200s. List one or more different broker ids."
                                .formatted(index, brokers));
            }
            if (brokers.size() != factor) {
                throw refusal(
                        INVALID_REPLICA_ASSIGNMENT,
                        requested.name(),
                        "partition %d has %d replicas and partition 0 has %d. Give all the same number."
                                .formatted(index, brokers.size(), factor));
            }
        }
        return sorted.stream().map(CreateTopicsRequest.Assignment::brokerIds).toList();
    }

    private static ApiException refusal(ErrorCode code, String name, String reason) {
        return new ApiException(code, "Cannot create topic '%.300s': %s".formatted(name, reason));
    }
}
