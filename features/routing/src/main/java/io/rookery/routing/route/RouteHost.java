package io.rookery.routing.route;

import io.rookery.api.BrokerContext;
import io.rookery.api.progress.ProgressStore;
import io.rookery.api.write.ProducerIds;
import io.rookery.api.write.TopicWriter;
import io.rookery.log.manager.LogManager;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeRoutesResponse;
import io.rookery.protocol.message.FetchRouteCursorsRequest;
import io.rookery.protocol.message.FetchRouteCursorsResponse;
import io.rookery.replication.read.ReplicaReader;
import io.rookery.replication.replica.Replica;
import io.rookery.routing.definition.RouteDefinition;
import io.rookery.routing.definition.RouteSettings;
import io.rookery.routing.delivery.DeliveryContext;
import io.rookery.routing.delivery.DuePace;
import io.rookery.routing.delivery.ReplicaClocks;
import io.rookery.routing.delivery.RouteCounts;
import io.rookery.routing.delivery.RouteLeader;
import io.rookery.routing.delivery.RouteMemory;
import io.rookery.routing.delivery.RoutePeers;
import io.rookery.routing.timer.TimerThreads;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Timer;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Predicate;

/** The routes of all replicas of this broker, on one lane. It exists only once routes are in use. */
final class RouteHost {
    private static final long TICK_MILLIS = 1000;
    private static final int TICKS_PER_CHECKPOINT = 10;

    private final DeliveryContext context;
    private final TimerDirectories directories;
    private final Map<TopicPartition, RoutedReplica> routed = new TreeMap<>();
    private final Set<Integer> everAsked = new HashSet<>();
    private final Set<Integer> beingAsked = new HashSet<>();
    private Timer ticker = Timer.NONE;
    private long ticks;
    private int hostedRoutes;
    private boolean closed;
    private volatile Map<TopicPartition, List<DescribeRoutesResponse.Progress>> led = Map.of();

    RouteHost(
            BrokerContext broker,
            LogManager logs,
            ReplicaReader reader,
            ProgressStore store,
            TopicWriter writer,
            RouteCounts counts) {
        Scheduler scheduler = broker.scheduler();
        Executor lane = scheduler.lane("routes");
        context = new DeliveryContext(
                broker,
                lane,
                reader,
                store,
                writer,
                new ProducerIds(broker.brokerId(), broker.otherBrokers()),
                new RoutePeers(broker),
                new ReplicaClocks(broker.brokerId(), broker.environment().clock()),
                new DuePace(
                        broker.environment(), lane, () -> broker.settings().get(RouteSettings.DUE_RECORDS_PER_SECOND)),
                new RouteMemory(() -> hostedRoutes),
                counts);
        directories = new TimerDirectories(
                logs, new TimerThreads(lane, scheduler.lane("timer-writes"), scheduler.lane("timer-merges")));
    }

    RoutePeers peers() {
        return context.peers();
    }

    /** The routes that this broker led at the last tick. Any thread may ask. */
    Map<TopicPartition, List<DescribeRoutesResponse.Progress>> led() {
        return led;
    }

    /** Any thread may call it, and the next three. */
    void configure(Replica replica, List<RouteDefinition> routes) {
        context.lane().execute(() -> redefine(replica, routes));
    }

    CompletionStage<Map<TopicPartition, List<DescribeRoutesResponse.Progress>>> describe(Predicate<String> isWanted) {
        return CompletableFuture.supplyAsync(() -> describeNow(isWanted), context.lane());
    }

    CompletionStage<List<FetchRouteCursorsResponse.Cursor>> cursorsFor(int follower) {
        return CompletableFuture.supplyAsync(
                () -> routed.values().stream()
                        .filter(replica -> replica.brokers().contains(follower))
                        .flatMap(replica -> replica.routes().stream())
                        .flatMap(route -> route.storedCursor().stream())
                        .toList(),
                context.lane());
    }

    void close() {
        context.lane().execute(() -> {
            closed = true;
            List.copyOf(routed.values()).forEach(replica -> drop(replica.replica()));
        });
        context.peers().close();
    }

    private void redefine(Replica replica, List<RouteDefinition> routes) {
        if (closed || replica.isRemoved()) {
            return;
        }
        RoutedReplica known = routed.get(replica.id());
        if (known != null && !known.replica().equals(replica)) {
            drop(known.replica());
        }
        RoutedReplica current = routed.computeIfAbsent(
                replica.id(), id -> new RoutedReplica(context, replica, directories, () -> drop(replica)));
        hostedRoutes -= current.routes().size();
        current.redefine(routes);
        hostedRoutes += current.routes().size();
        if (!routes.isEmpty() && ticker.equals(Timer.NONE)) {
            ticker = context.broker().scheduler().every(TICK_MILLIS, context.lane(), this::tick);
        }
        if (routes.isEmpty()) {
            drop(replica);
        } else {
            current.wake();
            current.brokers().stream()
                    .filter(broker -> !everAsked.contains(broker))
                    .forEach(this::ask);
        }
    }

    private void drop(Replica replica) {
        RoutedReplica known = routed.get(replica.id());
        if (known != null && known.replica().equals(replica)) {
            routed.remove(replica.id());
            hostedRoutes -= known.routes().size();
            known.close();
        }
        if (routed.isEmpty()) {
            ticker.cancel();
            ticker = Timer.NONE;
            led = Map.of();
        }
    }

    private void tick() {
        wakeAll();
        routed.values().stream()
                .flatMap(replica -> replica.brokers().stream())
                .distinct()
                .forEach(this::ask);
        if (++ticks % TICKS_PER_CHECKPOINT == 0) {
            routed.values().forEach(replica -> replica.routes().forEach(HostedRoute::checkpoint));
        }
        led = describeNow(topic -> true);
    }

    private void wakeAll() {
        List.copyOf(routed.values()).forEach(RoutedReplica::wake);
    }

    /** Asks another broker for its clock, and for the cursors of the partitions in which this one follows it. */
    private void ask(int broker) {
        int brokerId = context.broker().brokerId();
        if (broker == brokerId || !beingAsked.add(broker)) {
            return;
        }
        boolean isFirst = everAsked.add(broker);
        long askedAtMillis = context.broker().environment().clock().monotonicMillis();
        context.peers()
                .ask(broker, new FetchRouteCursorsRequest(brokerId))
                .whenCompleteAsync(
                        (answer, failure) -> {
                            beingAsked.remove(broker);
                            if (failure != null || answer.errorCode() != ErrorCode.NONE) {
                                context.clocks().onNoAnswer(broker);
                            } else {
                                context.clocks().onAnswer(broker, answer.wallMs(), askedAtMillis);
                                answer.cursors().forEach(cursor -> onCursor(broker, cursor));
                            }
                            if (isFirst) {
                                wakeAll();
                            }
                        },
                        context.lane());
    }

    private void onCursor(int leader, FetchRouteCursorsResponse.Cursor cursor) {
        Optional.ofNullable(routed.get(new TopicPartition(cursor.topic(), cursor.partitionIndex())))
                .flatMap(replica -> replica.route(cursor.routeId()))
                .ifPresent(route -> route.onCursor(leader, cursor));
    }

    private Map<TopicPartition, List<DescribeRoutesResponse.Progress>> describeNow(Predicate<String> isWanted) {
        Map<TopicPartition, List<DescribeRoutesResponse.Progress>> described = new TreeMap<>();
        routed.forEach((id, replica) -> {
            if (isWanted.test(id.topic())) {
                described.put(
                        id,
                        replica.routes().stream()
                                .flatMap(route -> route.leader().stream())
                                .map(RouteLeader::describe)
                                .toList());
            }
        });
        return described;
    }
}
