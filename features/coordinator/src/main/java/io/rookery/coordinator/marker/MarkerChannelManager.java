package io.rookery.coordinator.marker;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.metadata.PartitionMetadata;
import io.rookery.coordinator.Mailbox;
import io.rookery.coordinator.transaction.MarkerSender;
import io.rookery.protocol.Address;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.protocol.message.WriteTxnMarkersResponse;
import io.rookery.protocol.records.Marker;
import io.rookery.registry.backup.AwaitedBrokers;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Timer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a coordinator's markers to the leaders of partitions, until each has answered that its replicas have them. One
 * request to a broker is under way at a time, and what arrives meanwhile shares the next.
 */
public final class MarkerChannelManager implements MarkerSender {
    private static final Logger LOG = LoggerFactory.getLogger(MarkerChannelManager.class);
    private static final int PAUSE_PER_FAILURE_MILLIS = 5;
    private static final int MAX_PAUSE_MILLIS = 250;
    // About ten seconds' worth, which no failover takes.
    private static final int FAILURES_BEFORE_WARNING = 64;

    /** Other brokers are reached on the listener of this name. */
    public record Destinations(
            int brokerId, String listener, PartitionMarkers local, Function<Address, RequestChannel> connect) {}

    private record Pause(PendingMarkers markers, Timer timer) {}

    private static final class BrokerChannel {
        final Address address;
        final RequestChannel channel;
        final List<PendingMarkers> waiting = new ArrayList<>();
        boolean busy;

        BrokerChannel(Address address, RequestChannel channel) {
            this.address = address;
            this.channel = channel;
        }
    }

    private final Destinations destinations;
    private final MetadataCache metadata;
    private final Scheduler scheduler;
    private final UnlistedPartitions unlisted;
    private final Mailbox mailbox;

    // All that follows belongs to the mailbox.
    private final Map<Integer, BrokerChannel> channels = new TreeMap<>();
    private final Map<Long, Pause> paused = new LinkedHashMap<>();
    private long pauses;

    public MarkerChannelManager(
            Destinations destinations, MetadataCache metadata, AwaitedBrokers awaited, Scheduler scheduler) {
        unlisted = new UnlistedPartitions(metadata, destinations, awaited);
        this.destinations = destinations;
        this.metadata = metadata;
        this.scheduler = scheduler;
        mailbox = new Mailbox(scheduler.workers());
        metadata.onChange((before, after) -> mailbox.execute(this::followMetadata));
    }

    @Override
    public CompletableFuture<?> send(Marker marker, boolean raisesEpoch, Collection<TopicPartition> partitions) {
        var delivery =
                new PendingMarkers.Delivery(marker, raisesEpoch, new HashSet<>(partitions), new CompletableFuture<>());
        mailbox.execute(() -> route(new PendingMarkers(delivery, List.copyOf(partitions), 0)));
        return delivery.done();
    }

    private void route(PendingMarkers markers) {
        if (markers.isCancelled()) {
            return;
        }
        ClusterSnapshot cluster = metadata.snapshot();
        // A broker that has just started leads before it has heard of any topic.
        boolean informed = cluster.topic(InternalTopics.TRANSACTIONS).isPresent();
        Map<Integer, List<TopicPartition>> byLeader = new TreeMap<>();
        List<TopicPartition> absent = new ArrayList<>();
        for (TopicPartition id : markers.partitions()) {
            Optional<PartitionMetadata> state = cluster.partition(id);
            if (state.isEmpty() && informed) {
                absent.add(id);
            } else {
                byLeader.computeIfAbsent(
                                state.map(known -> known.term().leader()).orElse(LeaderAndEpoch.NO_LEADER),
                                leader -> new ArrayList<>())
                        .add(id);
            }
        }
        byLeader.forEach(
                (leader, ids) -> dispatch(leader, new PendingMarkers(markers.delivery(), ids, markers.failures())));
        if (!absent.isEmpty()) {
            unlisted.deletedAmong(absent)
                    .thenAcceptAsync(
                            deleted ->
                                    skip(new PendingMarkers(markers.delivery(), absent, markers.failures()), deleted),
                            mailbox);
        }
        finishIfDelivered(markers.delivery());
    }

    private void skip(PendingMarkers markers, List<TopicPartition> deleted) {
        deleted.forEach(markers.delivery().missing()::remove);
        List<TopicPartition> lost = markers.partitions().stream()
                .filter(id -> !deleted.contains(id))
                .toList();
        if (!lost.isEmpty()) {
            pause(
                    new PendingMarkers(markers.delivery(), lost, markers.failures()),
                    ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
        }
        finishIfDelivered(markers.delivery());
    }

    private void dispatch(int leader, PendingMarkers markers) {
        if (leader == destinations.brokerId()) {
            List<PendingMarkers> alone = List.of(markers);
            // After this task, so that the other brokers are already at work.
            mailbox.execute(() -> destinations
                    .local()
                    .write(PendingMarkers.request(alone))
                    .whenComplete((response, failure) -> mailbox.execute(() -> settle(alone, response))));
            return;
        }
        addressOf(leader)
                .ifPresentOrElse(
                        address -> {
                            BrokerChannel target = channels.computeIfAbsent(
                                    leader,
                                    id -> new BrokerChannel(
                                            address, destinations.connect().apply(address)));
                            target.waiting.add(markers);
                            flush(target);
                        },
                        () -> pause(markers, ErrorCode.LEADER_NOT_AVAILABLE));
    }

    private void flush(BrokerChannel target) {
        target.waiting.removeIf(PendingMarkers::isCancelled);
        if (target.busy || target.waiting.isEmpty()) {
            return;
        }
        List<PendingMarkers> sent = List.copyOf(target.waiting);
        target.waiting.clear();
        target.busy = true;
        target.channel
                .send(PendingMarkers.request(sent), PendingMarkers.version(sent))
                .whenComplete((response, failure) -> mailbox.execute(() -> {
                    target.busy = false;
                    flush(target);
                    settle(sent, response);
                }));
    }

    /** The response is null if none came. */
    private void settle(List<PendingMarkers> sent, @Nullable WriteTxnMarkersResponse response) {
        Map<Long, Map<TopicPartition, ErrorCode>> byProducer = response == null ? Map.of() : codesIn(response);
        for (PendingMarkers markers : sent) {
            Map<TopicPartition, ErrorCode> codes =
                    byProducer.getOrDefault(markers.delivery().marker().producerId(), Map.of());
            Map<ErrorCode, List<TopicPartition>> failed = new EnumMap<>(ErrorCode.class);
            for (TopicPartition id : markers.partitions()) {
                ErrorCode code = codes.getOrDefault(id, ErrorCode.NETWORK_EXCEPTION);
                if (needsNoMarker(code)) {
                    markers.delivery().missing().remove(id);
                } else if (code == ErrorCode.TRANSACTION_COORDINATOR_FENCED) {
                    leaveToNextCoordinator(markers.delivery(), id);
                } else {
                    failed.computeIfAbsent(code, same -> new ArrayList<>()).add(id);
                }
            }
            failed.forEach((code, ids) -> pause(new PendingMarkers(markers.delivery(), ids, markers.failures()), code));
            finishIfDelivered(markers.delivery());
        }
    }

    private static boolean needsNoMarker(ErrorCode answer) {
        return switch (answer) {
            case NONE -> true;
            // A partition that has seen a higher epoch has gone on from this transaction.
            case INVALID_PRODUCER_EPOCH -> true;
            // A partition on Kafka that cannot take a marker cannot have taken the transaction's records either.
            case UNSUPPORTED_FOR_MESSAGE_FORMAT, UNSUPPORTED_VERSION -> true;
            default -> false;
        };
    }

    /** No repeat could succeed. The partition stays missing, for only the newer coordinator may complete it. */
    private static void leaveToNextCoordinator(PendingMarkers.Delivery delivery, TopicPartition id) {
        LOG.warn(
                "{} has heard from a newer coordinator of producer {} than this one, whose epoch is {}."
                        + " The transaction is left to the next leader of its partition of {}",
                id,
                delivery.marker().producerId(),
                delivery.marker().coordinatorEpoch(),
                InternalTopics.TRANSACTIONS);
    }

    private static Map<Long, Map<TopicPartition, ErrorCode>> codesIn(WriteTxnMarkersResponse response) {
        Map<Long, Map<TopicPartition, ErrorCode>> byProducer = new HashMap<>();
        for (var marker : response.markers()) {
            Map<TopicPartition, ErrorCode> codes =
                    byProducer.computeIfAbsent(marker.producerId(), id -> new HashMap<>());
            marker.topics()
                    .forEach(topic -> topic.partitions()
                            .forEach(each -> codes.put(
                                    new TopicPartition(topic.name(), each.partitionIndex()), each.errorCode())));
        }
        return byProducer;
    }

    private static void finishIfDelivered(PendingMarkers.Delivery delivery) {
        if (delivery.missing().isEmpty()) {
            delivery.done().complete(null);
        }
    }

    private void pause(PendingMarkers markers, ErrorCode reason) {
        int failures = markers.failures() + 1;
        if (failures == FAILURES_BEFORE_WARNING) {
            LOG.warn(
                    "The transaction of producer {} cannot end in {}: {}. It is tried until it can",
                    markers.delivery().marker().producerId(),
                    markers.partitions(),
                    reason);
        }
        long ticket = pauses++;
        Timer timer = scheduler.after(
                Math.min((long) failures * PAUSE_PER_FAILURE_MILLIS, MAX_PAUSE_MILLIS),
                () -> mailbox.execute(() -> resume(ticket)));
        paused.put(ticket, new Pause(new PendingMarkers(markers.delivery(), markers.partitions(), failures), timer));
    }

    private void resume(long ticket) {
        Pause pause = paused.remove(ticket);
        if (pause != null) {
            pause.timer().cancel();
            route(pause.markers());
        }
    }

    /** Closing a channel fails what waits for a broker that has gone, which may be frozen and never answer. */
    private void followMetadata() {
        channels.entrySet().removeIf(entry -> {
            BrokerChannel target = entry.getValue();
            boolean stale = !addressOf(entry.getKey()).equals(Optional.of(target.address));
            if (stale) {
                target.channel.close();
            }
            return stale;
        });
        List.copyOf(paused.keySet()).forEach(this::resume);
    }

    private Optional<Address> addressOf(int broker) {
        return metadata.snapshot()
                .node(broker, destinations.listener())
                .map(node -> new Address(node.host(), node.port()));
    }
}
