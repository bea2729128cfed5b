package io.rookery.controller.topic;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.delivery.ControllerChannelManager;
import io.rookery.controller.delivery.LogInventory;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.registry.topics.TopicLayout;
import io.rookery.registry.topics.TopicStore;
import io.rookery.runtime.Stages;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the ids of topics whose nodes have none. A new id would make strangers of the logs that carry the old one. */
final class TopicIdRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(TopicIdRecovery.class);
    private static final long RETRY_MILLIS = 1000;

    private final ControllerContext context;
    private final ControllerChannelManager channelManager;
    private final RandomGenerator random;
    private final TopicStore store;
    private final Function<List<String>, CompletionStage<Void>> onAssigned;
    private final Map<String, TopicLayout> awaited = new LinkedHashMap<>();
    private final Set<String> reported = new HashSet<>();
    private boolean searching;

    TopicIdRecovery(
            ControllerContext context,
            ControllerChannelManager channelManager,
            RandomGenerator random,
            Function<List<String>, CompletionStage<Void>> onAssigned) {
        this.context = context;
        this.channelManager = channelManager;
        this.random = random;
        this.store = new TopicStore(context.registry());
        this.onAssigned = onAssigned;
    }

    boolean contains(String topic) {
        return awaited.containsKey(topic);
    }

    void add(String topic, TopicLayout layout) {
        context.events().checkOwner();
        awaited.put(topic, layout);
        if (!searching) {
            searching = true;
            context.events().submit(this::search);
        }
    }

    void remove(String topic) {
        context.events().checkOwner();
        awaited.remove(topic);
        reported.remove(topic);
    }

    private CompletionStage<Void> search() {
        Map<String, TopicLayout> asked = new LinkedHashMap<>(awaited);
        Map<TopicPartition, List<Integer>> replicas = new LinkedHashMap<>();
        asked.forEach((topic, layout) -> layout.partitions()
                .forEach((index, assignment) -> replicas.put(new TopicPartition(topic, index), assignment.replicas())));
        LogInventory.take(replicas, channelManager)
                .thenAccept(inventory -> context.events().submit(() -> conclude(asked, inventory)));
        return completedFuture(null);
    }

    private CompletionStage<Void> conclude(Map<String, TopicLayout> asked, LogInventory inventory) {
        List<String> topics = asked.keySet().stream()
                .filter(topic -> Objects.equals(asked.get(topic), awaited.get(topic)))
                .toList();
        Map<String, Uuid> ids = new LinkedHashMap<>();
        return Stages.all(topics.stream().map(store::wasStarted).toList())
                .thenComposeAsync(
                        started -> {
                            for (int index = 0; index < topics.size(); index++) {
                                String topic = topics.get(index);
                                choose(topic, requireNonNull(asked.get(topic)), started.get(index), inventory)
                                        .ifPresent(id -> ids.put(topic, id));
                            }
                            return store.assignIds(ids, context.writer());
                        },
                        context.events())
                .thenComposeAsync(
                        done -> ids.isEmpty() ? completedFuture(null) : onAssigned.apply(List.copyOf(ids.keySet())),
                        context.events())
                .thenRunAsync(
                        () -> {
                            context.events().checkOwner();
                            searching = !awaited.isEmpty();
                            if (searching) {
                                context.events().submitAfter(RETRY_MILLIS, this::search);
                            }
                        },
                        context.events());
    }

    /** Empty while a broker that has not answered may be the only one to know. */
    private Optional<Uuid> choose(String topic, TopicLayout layout, boolean wasStarted, LogInventory inventory) {
        context.events().checkOwner();
        List<LogInventory.Entry> logs = layout.partitions().keySet().stream()
                .flatMap(index -> inventory.of(new TopicPartition(topic, index)).stream())
                .toList();
        Optional<Uuid> carried = carriedBy(logs);
        if (carried.isPresent()) {
            LOG.warn("The znode of topic {} had no id, and gets back that of its logs, {}", topic, carried.get());
            return carried;
        }
        List<Integer> brokers = layout.partitions().values().stream()
                .flatMap(assignment -> assignment.replicas().stream())
                .distinct()
                .sorted()
                .toList();
        List<Integer> silent = brokers.stream()
                .filter(broker -> !inventory.hasAnsweredWholly(broker))
                .toList();
        boolean isNew = !wasStarted && logs.isEmpty() && silent.size() < brokers.size();
        // An earlier release deletes a log whose id differs from its topic's, and Kafka stops serving it.
        boolean hidden = logs.stream().anyMatch(LogInventory.Entry::hidesId);
        if (!hidden && (silent.isEmpty() || isNew || logs.stream().anyMatch(LogInventory.Entry::predatesIds))) {
            return Optional.of(Uuid.random(random));
        }
        if (reported.add(topic)) {
            LOG.warn(
                    "The znode of topic {} has no id. It is served once the id is known from its logs: run this release, with all its disks, on one of the brokers {}, or copy the id from a log's partition.metadata into the znode.",
                    topic,
                    brokers);
        }
        return Optional.empty();
    }

    /** The id that most of the logs in place have; if there are none, that of the log which was set aside last. */
    private Optional<Uuid> carriedBy(List<LogInventory.Entry> logs) {
        Map<Uuid, Long> counts =
                logs.stream().collect(Collectors.groupingBy(LogInventory.Entry::topicId, Collectors.counting()));
        return logs.stream()
                .filter(log -> log.predatesIds()
                        || (!log.topicId().isZero()
                                && context.cluster().topic(log.topicId()).isEmpty()))
                .max(Comparator.comparingLong(LogInventory.Entry::setAsideMillis)
                        .thenComparing(log -> !log.topicId().isZero())
                        .thenComparingLong(log -> counts.getOrDefault(log.topicId(), 0L)))
                .map(LogInventory.Entry::topicId)
                .filter(id -> !id.isZero());
    }
}
