package io.rookery.healing.balance;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.metrics.MetricSink;
import io.rookery.controller.Controller;
import io.rookery.controller.healing.ClusterFacts;
import io.rookery.controller.healing.PartitionFacts;
import io.rookery.healing.loop.BrokerQuestions;
import io.rookery.healing.loop.HealingDecision;
import io.rookery.healing.loop.HealingPolicy;
import io.rookery.healing.loop.HealingRound;
import io.rookery.healing.loop.HealingSettings;
import io.rookery.healing.plan.ClusterLayout;
import io.rookery.healing.plan.Imbalance;
import io.rookery.healing.plan.StepPlanner;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeLoadRequest;
import io.rookery.protocol.message.DescribeLoadResponse;
import io.rookery.protocol.message.ElectLeadersRequest;
import io.rookery.registry.topics.ReassignmentOwner;
import io.rookery.settings.BrokerSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Measures the load for the {@link Balancer}, and turns its steps into actions while the cluster is whole. */
public final class BalancePolicy implements HealingPolicy {
    private static final byte PREFERRED_ELECTION = 0;

    /** What one controller has learnt since balancing was switched on. */
    private static final class Session {
        final int controllerEpoch;
        final BalanceSchedule schedule = new BalanceSchedule();
        final Balancer balancer = new Balancer();
        LoadReports reports = LoadReports.NONE;
        List<HealingDecision.Hold> holds = List.of();

        Session(int controllerEpoch) {
            this.controllerEpoch = controllerEpoch;
        }
    }

    private final BrokerContext context;
    private final Controller controller;
    /** The targets of the last steps, until their first replicas have been asked to lead. */
    private final Map<TopicPartition, List<Integer>> targets = new HashMap<>();

    private @Nullable Session session;
    private volatile long brokersBeyondHelp;

    public BalancePolicy(BrokerContext context, Controller controller) {
        this.context = context;
        this.controller = controller;
    }

    @Override
    public ReassignmentOwner owner() {
        return ReassignmentOwner.BALANCE;
    }

    @Override
    public CompletionStage<HealingDecision> decide(HealingRound round) {
        // Copies that have begun are seen to their end, also after balancing has been switched off.
        boolean isCopying = round.cluster().partitions().stream().anyMatch(partition -> partition.isOwnedBy(owner()));
        CompletionStage<List<HealingDecision.Action>> cancellations = isCopying
                ? round.disks().thenApply(disks -> BalanceRules.cancellations(round.cluster(), disks))
                : completedFuture(List.of());
        return electLeaders(round.cluster())
                .thenCompose(hasElected -> balance(round, isCopying || hasElected))
                .thenCombine(
                        cancellations,
                        (decision, cancelled) -> cancelled.isEmpty()
                                ? decision
                                : new HealingDecision(cancelled, decision.holds(), decision.lookAgainMillis()));
    }

    @Override
    public void reportMetrics(MetricSink sink) {
        sink.gauge(
                "rookery_balance_overloaded_brokers",
                "Brokers that are hot or nearly full, and that this controller's balancing cannot relieve.",
                controller.counts().isActive() ? brokersBeyondHelp : 0);
    }

    /** A leader that is still a replica keeps leading after a reassignment. Tells whether any was asked to give way. */
    private CompletionStage<Boolean> electLeaders(ClusterFacts cluster) {
        if (targets.isEmpty()) {
            return completedFuture(false);
        }
        List<PartitionFacts> own = cluster.partitions().stream()
                .filter(partition -> partition.assignment().target().equals(targets.get(partition.id())))
                .toList();
        List<TopicPartition> misled = own.stream()
                .filter(partition -> !partition.assignment().isReassigning()
                        && partition.leader()
                                != partition.assignment().replicas().get(0))
                .map(PartitionFacts::id)
                .toList();
        targets.keySet()
                .retainAll(own.stream()
                        .filter(partition -> partition.assignment().isReassigning())
                        .map(PartitionFacts::id)
                        .collect(Collectors.toSet()));
        if (misled.isEmpty()) {
            return completedFuture(false);
        }
        var request = new ElectLeadersRequest(
                PREFERRED_ELECTION,
                Grouping.byTopic(
                        misled,
                        TopicPartition::topic,
                        (topic, ids) -> new ElectLeadersRequest.Topic(
                                topic,
                                ids.stream().map(TopicPartition::partition).toList())),
                0);
        return controller
                .electLeaders(request, List::of)
                .thenApplyAsync(answer -> true, context.scheduler().workers());
    }

    /** @param isBusy whether the last steps are still under way */
    private CompletionStage<HealingDecision> balance(HealingRound round, boolean isBusy) {
        BrokerSettings settings = context.settings();
        long intervalMillis = settings.get(BalanceSettings.INTERVAL_MS);
        ClusterFacts cluster = round.cluster();
        boolean isEnabled = settings.get(BalanceSettings.ENABLED);
        if (!isEnabled || round.obstacle().isPresent()) {
            // Traffic during maintenance tells little of that afterwards, and Kafka's brokers must not be asked.
            session = null;
            brokersBeyondHelp = 0;
            return completedFuture(
                    isEnabled
                            ? new HealingDecision(
                                    List.of(), hold(round.obstacle().orElseThrow()), intervalMillis)
                            : HealingDecision.NOTHING);
        }
        if (session == null || session.controllerEpoch != cluster.controllerEpoch()) {
            session = new Session(cluster.controllerEpoch());
            brokersBeyondHelp = 0;
        }
        Session current = session;
        current.schedule.follow(cluster, round.nowMillis());
        CompletionStage<List<HealingDecision.Action>> actions =
                current.schedule.millisToNextLook(round.nowMillis(), intervalMillis, isBusy) > 0
                        ? completedFuture(List.of())
                        : look(current, round, settings, isBusy);
        return actions.thenApply(found -> new HealingDecision(
                found, current.holds, current.schedule.millisToNextLook(round.nowMillis(), intervalMillis, isBusy)));
    }

    private CompletionStage<List<HealingDecision.Action>> look(
            Session current, HealingRound round, BrokerSettings settings, boolean isBusy) {
        ClusterFacts cluster = round.cluster();
        long intervalMillis = settings.get(BalanceSettings.INTERVAL_MS);
        return new BrokerQuestions(context)
                .ask(cluster.brokers().values(), DescribeLoadRequest.DEFAULT, 0)
                .thenCombineAsync(
                        controller.impairedReplicas(),
                        (answers, impaired) -> {
                            ClusterLayout layout = observe(current, round, answers, intervalMillis);
                            Optional<String> obstacle = BalanceRules.obstacle(cluster, !impaired.isEmpty())
                                    .or(() -> lackOfMeasurements(current, round, intervalMillis));
                            current.holds = obstacle.map(BalancePolicy::hold).orElse(List.of());
                            if (obstacle.isPresent()) {
                                current.schedule.setAtWork(false);
                            }
                            return obstacle.isPresent() || isBusy
                                    ? List.of()
                                    : plan(current, cluster, layout, settings);
                        },
                        context.scheduler().workers());
    }

    private static ClusterLayout observe(
            Session current, HealingRound round, Map<Integer, DescribeLoadResponse> answers, long intervalMillis) {
        var reports = new LoadReports(new TreeMap<>(answers));
        reports.brokers().values().removeIf(answer -> answer.errorCode() != ErrorCode.NONE);
        ClusterLayout layout = BalanceRules.layout(round.cluster(), reports);
        long elapsedMillis = current.schedule.noteLook(round.nowMillis());
        if (elapsedMillis > 0) {
            current.balancer.observe(
                    layout,
                    reports.trafficSince(current.reports),
                    elapsedMillis,
                    BalanceSchedule.INTERVALS_AVERAGED * intervalMillis);
        }
        current.reports = reports;
        return layout;
    }

    private static Optional<String> lackOfMeasurements(Session current, HealingRound round, long intervalMillis) {
        List<Integer> silent = round.cluster().brokers().keySet().stream()
                .filter(broker -> !current.reports.brokers().containsKey(broker))
                .toList();
        if (!silent.isEmpty()) {
            return Optional.of(
                    "The brokers %s have not told their load. If they run an earlier release, upgrade them; otherwise see their logs."
                            .formatted(silent));
        }
        // A replica whose size is not known could be sent to a disk that it does not fit.
        Map<TopicPartition, Long> sizes = current.reports.sizes();
        if (!round.cluster().partitions().stream().allMatch(partition -> sizes.containsKey(partition.id()))) {
            return Optional.of("Balancing waits until every partition's leader has told its size.");
        }
        return current.schedule.mayAct(round.nowMillis(), intervalMillis)
                ? Optional.empty()
                : Optional.of(
                        "Balancing measures the load first. It begins once the brokers and the controller have stayed the same for ten times %s."
                                .formatted(BalanceSettings.INTERVAL_MS.name()));
    }

    private List<HealingDecision.Action> plan(
            Session current, ClusterFacts cluster, ClusterLayout layout, BrokerSettings settings) {
        StepPlanner.Plan plan = current.balancer.plan(
                layout,
                new StepPlanner.Limits(
                        settings.get(BalanceSettings.MAX_PARTITIONS),
                        settings.get(BalanceSettings.HOT_BYTES_PER_SECOND),
                        settings.get(HealingSettings.MIN_FREE_PERCENT)));
        current.schedule.setAtWork(!plan.steps().isEmpty());
        current.holds = BalanceRules.holds(plan.beyondHelp());
        brokersBeyondHelp =
                plan.beyondHelp().stream().map(Imbalance::broker).distinct().count();
        Map<TopicPartition, PartitionFacts> partitions = new HashMap<>();
        plan.steps()
                .forEach(step -> targets.put(
                        step.reassignment().partition(), step.reassignment().to()));
        cluster.partitions().stream()
                .filter(partition -> targets.containsKey(partition.id()))
                .forEach(partition -> partitions.put(partition.id(), partition));
        return plan.steps().stream()
                .map(step -> new HealingDecision.Action(
                        requireNonNull(partitions.get(step.reassignment().partition())),
                        step.reassignment().to(),
                        step.reason()))
                .toList();
    }

    private static List<HealingDecision.Hold> hold(String reason) {
        return List.of(new HealingDecision.Hold(reason, List.of()));
    }
}
