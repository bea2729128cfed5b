package io.rookery.routing.route;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeRoutesRequest;
import io.rookery.protocol.message.DescribeRoutesResponse;
import io.rookery.routing.delivery.RoutePeers;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;

/** Asks the leaders of a topic about its routes, again and again for a few seconds until the answer will do. */
record RouteSurvey(BrokerContext context, RoutePeers peers) {
    private static final long PATIENCE_MILLIS = 3000;
    private static final long FIRST_PAUSE_MILLIS = 5;
    private static final long LONGEST_PAUSE_MILLIS = 200;

    /**
     * One round of answers.
     *
     * @param gap why some partition or broker is not among them; empty if all are
     */
    record Answers(List<DescribeRoutesResponse.Partition> partitions, Optional<String> gap) {}

    /**
     * Gives the first answers that will do, or else the last.
     *
     * @param everyBroker whether those that lead nothing of the topic must answer too
     */
    CompletionStage<Answers> until(String topic, boolean everyBroker, Predicate<Answers> willDo) {
        return repeat(topic, everyBroker, willDo, now() + PATIENCE_MILLIS, FIRST_PAUSE_MILLIS);
    }

    private CompletionStage<Answers> repeat(
            String topic, boolean everyBroker, Predicate<Answers> willDo, long deadlineMillis, long pauseMillis) {
        return ask(topic, everyBroker).thenCompose(answers -> {
            if (willDo.test(answers) || now() >= deadlineMillis) {
                return completedFuture(answers);
            }
            var paused = new CompletableFuture<Void>();
            context.scheduler().after(pauseMillis, () -> paused.complete(null));
            return paused.thenComposeAsync(
                    over -> repeat(
                            topic,
                            everyBroker,
                            willDo,
                            deadlineMillis,
                            Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS)),
                    context.scheduler().workers());
        });
    }

    private CompletionStage<Answers> ask(String topic, boolean everyBroker) {
        ClusterSnapshot cluster = context.metadata().snapshot();
        Map<Integer, Integer> leaders = new TreeMap<>();
        cluster.topic(topic)
                .ifPresent(known -> known.partitions()
                        .forEach((index, partition) ->
                                leaders.put(index, partition.term().leader())));
        Set<Integer> brokers = new TreeSet<>(everyBroker ? cluster.brokers().keySet() : leaders.values());
        brokers.remove(LeaderAndEpoch.NO_LEADER);
        return Stages.all(brokers.stream()
                        .map(broker -> ask(topic, broker, leaders))
                        .toList())
                .thenApply(each -> {
                    List<DescribeRoutesResponse.Partition> partitions = each.stream()
                            .flatMap(answers -> answers.partitions().stream())
                            .toList();
                    Set<Integer> silent = new TreeSet<>(leaders.keySet());
                    partitions.forEach(partition -> silent.remove(partition.partitionIndex()));
                    return new Answers(
                            partitions,
                            each.stream()
                                    .flatMap(answers -> answers.gap().stream())
                                    .findFirst()
                                    .or(() -> silent.stream()
                                            .findFirst()
                                            .map(index -> new TopicPartition(topic, index) + " has no leader.")));
                });
    }

    private CompletionStage<Answers> ask(String topic, int broker, Map<Integer, Integer> leaders) {
        return peers.ask(broker, new DescribeRoutesRequest(List.of(topic))).handle((answer, failure) -> {
            if (failure != null) {
                return new Answers(
                        List.of(),
                        Optional.of(String.valueOf(Stages.cause(failure).getMessage())));
            }
            return new Answers(
                    answer.partitions().stream()
                            .filter(partition -> Objects.equals(leaders.get(partition.partitionIndex()), broker))
                            .toList(),
                    Optional.ofNullable(answer.errorMessage()));
        });
    }

    private long now() {
        return context.environment().clock().monotonicMillis();
    }
}
