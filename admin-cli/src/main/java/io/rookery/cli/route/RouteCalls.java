package io.rookery.cli.route;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.BrokerCalls;
import io.rookery.cli.client.ConfigCalls;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.console.CommandException;
import io.rookery.protocol.message.DescribeRoutesRequest;
import io.rookery.protocol.message.DescribeRoutesResponse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** Asks about routes. Rookery's own API is used only where the settings show one, so Kafka's brokers never get it. */
public record RouteCalls(AdminConnection connection) {
    /** The limits of a request that takes all of a topic's records from a route. */
    public static final IntToLongFunction WHOLE_TOPIC = partition -> Long.MAX_VALUE;

    private static final long CATCH_UP_MILLIS = 1500;
    private static final long POLL_MILLIS = 100;

    private record Answers(
            List<DescribedPartition> partitions, Map<TopicPartition, DescribeRoutesResponse.Partition> byLeaders) {
        DescribedRoute on(ConfiguredRoute route) {
            List<TopicPartition> own = partitions.stream()
                    .map(DescribedPartition::id)
                    .filter(id -> id.topic().equals(route.source()))
                    .toList();
            Map<Integer, DescribeRoutesResponse.Progress> progress = new HashMap<>();
            own.forEach(id -> Optional.ofNullable(byLeaders.get(id)).stream()
                    .flatMap(answer -> answer.routes().stream())
                    .filter(each -> each.name().equals(route.name()))
                    .forEach(each -> progress.put(id.partition(), each)));
            return new DescribedRoute(
                    route, own.stream().map(TopicPartition::partition).toList(), progress);
        }

        long endOffset(TopicPartition id) {
            return Optional.ofNullable(byLeaders.get(id))
                    .map(DescribeRoutesResponse.Partition::endOffset)
                    .orElse(Long.MAX_VALUE);
        }
    }

    List<ConfiguredRoute> routesOf(String source) {
        return ConfiguredRoute.allIn(source, new ConfigCalls(connection).read(ConfigCalls.topic(source)));
    }

    /** Leaves out a topic whose settings a broker will not give, as when it is gone or the user may not read them. */
    public List<ConfiguredRoute> visibleRoutesOf(Collection<String> topics) {
        List<ConfiguredRoute> routes = new ArrayList<>();
        connection
                .admin()
                .describeConfigs(topics.stream().map(ConfigCalls::topic).toList())
                .values()
                .forEach((topic, answer) -> {
                    try {
                        routes.addAll(ConfiguredRoute.allIn(
                                topic.name(),
                                connection.await(answer, "read the settings of " + ConfigCalls.nameOf(topic))));
                    } catch (CommandException failure) {
                        if (failure.getCause() instanceof TimeoutException) {
                            throw failure;
                        }
                    }
                });
        routes.sort(Comparator.comparing(ConfiguredRoute::source).thenComparing(ConfiguredRoute::name));
        return routes;
    }

    public List<DescribedRoute> describe(List<ConfiguredRoute> routes) {
        return routes.isEmpty()
                ? List.of()
                : routes.stream().map(ask(routes)::on).toList();
    }

    /**
     * Says what each of one topic's routes would lose, if anything. A route that keeps up with a busy topic always owes
     * its last few records, so it gets a moment to pass those that were there at first.
     *
     * @param limits by partition, the offset below which the records go
     */
    public Map<ConfiguredRoute, String> losses(List<ConfiguredRoute> routes, IntToLongFunction limits) {
        if (routes.isEmpty()) {
            return Map.of();
        }
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(CATCH_UP_MILLIS);
        Answers first = ask(routes);
        Map<Integer, Long> fixed = first.partitions().stream()
                .map(DescribedPartition::id)
                .collect(Collectors.toMap(
                        TopicPartition::partition,
                        id -> Math.min(limits.applyAsLong(id.partition()), first.endOffset(id))));
        Map<ConfiguredRoute, String> losses = lossesIn(first, routes, fixed);
        while (!losses.isEmpty() && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
            losses = lossesIn(ask(routes), routes, fixed);
        }
        return losses;
    }

    private static Map<ConfiguredRoute, String> lossesIn(
            Answers answers, List<ConfiguredRoute> routes, Map<Integer, Long> limits) {
        Map<ConfiguredRoute, String> losses = new LinkedHashMap<>();
        routes.forEach(route -> answers.on(route).loss(limits).ifPresent(loss -> losses.put(route, loss)));
        return losses;
    }

    private Answers ask(List<ConfiguredRoute> routes) {
        Set<String> sources = routes.stream().map(ConfiguredRoute::source).collect(Collectors.toSet());
        List<DescribedPartition> partitions = connection.partitionsOf(sources);
        Map<TopicPartition, Integer> leaders = new HashMap<>();
        partitions.forEach(partition -> partition.leader().ifPresent(leader -> leaders.put(partition.id(), leader)));
        var request = new DescribeRoutesRequest(List.copyOf(sources));
        Map<Node, DescribeRoutesRequest> requests = connection.brokers().values().stream()
                .filter(broker -> leaders.containsValue(broker.id()))
                .collect(Collectors.toMap(broker -> broker, broker -> request));
        Map<TopicPartition, DescribeRoutesResponse.Partition> byLeaders = new HashMap<>();
        new BrokerCalls(connection.cluster(), AdminConnection.BRIEFLY_MILLIS)
                .call(requests, 0)
                .forEach((broker, answer) -> {
                    for (DescribeRoutesResponse.Partition partition : answer.partitions()) {
                        var id = new TopicPartition(partition.topic(), partition.partitionIndex());
                        // A deposed leader may not have heard of it.
                        if (leaders.getOrDefault(id, -1) == broker.id()) {
                            byLeaders.put(id, partition);
                        }
                    }
                });
        return new Answers(partitions, byLeaders);
    }
}
