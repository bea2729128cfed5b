package io.rookery.healing.admin;

import io.rookery.api.BrokerContext;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.controller.Controller;
import io.rookery.controller.ImpairedReplica;
import io.rookery.controller.healing.ClusterFacts;
import io.rookery.controller.healing.HealingHooks;
import io.rookery.controller.healing.PartitionFacts;
import io.rookery.controller.leader.Handover;
import io.rookery.healing.loop.HealingJournal;
import io.rookery.healing.rebuild.LossTimes;
import io.rookery.healing.rebuild.RebuildSettings;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeHealingRequest;
import io.rookery.protocol.message.DescribeHealingResponse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;

/** Tells what the controller is healing, what it holds back, and why. It changes nothing, so the actions are those of the last round. */
record DescribeHealingHandler(BrokerContext context, Controller controller, HealingJournal journal, LossTimes losses)
        implements Handler<DescribeHealingRequest, DescribeHealingResponse> {
    Route route() {
        return Route.of(Api.DESCRIBE_HEALING, DescribeHealingRequest.class)
                .needsOnCluster(AclOperation.DESCRIBE, (request, error) -> refuse(error))
                .notAudited()
                .handledBy(this);
    }

    @Override
    public CompletionStage<DescribeHealingResponse> handle(Caller caller, DescribeHealingRequest request) {
        return ControllerOnly.hooks(controller)
                .thenCompose(HealingHooks::facts)
                .thenCombineAsync(
                        controller.impairedReplicas(),
                        (cluster, impaired) -> answer(cluster, impaired, Math.max(0, request.maxEntries())),
                        context.scheduler().workers())
                .exceptionally(failure -> refuse(ControllerOnly.errorOf(failure)));
    }

    private DescribeHealingResponse answer(ClusterFacts cluster, List<ImpairedReplica> impaired, int most) {
        List<Handover> handovers = new ArrayList<>(controller.handovers().recent());
        Collections.reverse(handovers);
        return DescribeHealingResponse.builder()
                .pause(cluster.state().pause().orElse(null))
                .rebuildAfterMs(context.settings().get(RebuildSettings.AFTER_MS))
                .drainedBrokers(List.copyOf(cluster.state().drained()))
                .losses(lossesIn(cluster))
                .impaired(impaired.stream()
                        .limit(most)
                        .map(replica -> new DescribeHealingResponse.Impaired(
                                replica.partition().topic(),
                                replica.partition().partition(),
                                replica.broker(),
                                replica.reason().name().toLowerCase(Locale.ROOT).replace('_', '-'),
                                replica.reason().description()))
                        .toList())
                .handovers(handovers.stream()
                        .map(handover -> new DescribeHealingResponse.Handover(
                                handover.wallMillis(),
                                handover.partition().topic(),
                                handover.partition().partition(),
                                handover.from(),
                                handover.to(),
                                handover.reason().description()))
                        .toList())
                .running(journal.running().stream()
                        .limit(most)
                        .map(DescribeHealingHandler::describe)
                        .toList())
                .holds(journal.holds().stream()
                        .limit(most)
                        .map(held -> new DescribeHealingResponse.Hold(
                                held.owner().label(),
                                held.hold().reason(),
                                held.hold().partitions().size(),
                                held.hold().partitions().stream()
                                        .limit(most)
                                        .map(TopicPartition::toString)
                                        .toList()))
                        .toList())
                .recent(journal.entries().stream()
                        .map(DescribeHealingHandler::describe)
                        .toList())
                .build();
    }

    private List<DescribeHealingResponse.Loss> lossesIn(ClusterFacts cluster) {
        long nowMillis = context.environment().clock().monotonicMillis();
        Map<Integer, DescribeHealingResponse.Loss> byBroker = new TreeMap<>();
        for (PartitionFacts partition : cluster.partitions()) {
            for (int broker : partition.offline()) {
                var loss = new DescribeHealingResponse.Loss(
                        broker,
                        !cluster.brokers().containsKey(broker),
                        1,
                        nowMillis - losses.since(cluster, partition, broker, nowMillis));
                byBroker.merge(
                        broker,
                        loss,
                        (sum, one) -> new DescribeHealingResponse.Loss(
                                broker, sum.isGone(), sum.replicas() + 1, Math.max(sum.lostForMs(), one.lostForMs())));
            }
        }
        return List.copyOf(byBroker.values());
    }

    private static DescribeHealingResponse.Step describe(HealingJournal.Entry entry) {
        return new DescribeHealingResponse.Step(
                entry.wallMillis(),
                entry.owner().label(),
                entry.partition().topic(),
                entry.partition().partition(),
                entry.action(),
                entry.origin(),
                entry.target(),
                entry.throttle(),
                entry.reason());
    }

    private static DescribeHealingResponse refuse(ApiError error) {
        return DescribeHealingResponse.builder()
                .errorCode(error.code())
                .errorMessage(error.message())
                .build();
    }
}
