package io.rookery.healing.balance;

import io.rookery.healing.plan.ClusterLayout;
import io.rookery.healing.plan.Imbalance;
import io.rookery.healing.plan.StepPlanner;
import io.rookery.healing.plan.Traffic;
import io.rookery.protocol.TopicPartition;
import java.util.Map;
import java.util.Set;

/** Measurements in, steps out. It remembers the traffic and the work that it has begun, and does no I/O. */
final class Balancer {
    private final TrafficHistory history = new TrafficHistory();
    private Set<Imbalance> begun = Set.of();

    void observe(ClusterLayout layout, Map<TopicPartition, Traffic> sample, long millis, long windowMillis) {
        history.add(layout, sample, millis, windowMillis);
    }

    /** Call it only when the steps of the last plan have ended. The layout's own traffic is ignored. */
    StepPlanner.Plan plan(ClusterLayout layout, StepPlanner.Limits limits) {
        StepPlanner.Plan plan = StepPlanner.next(layout.with(history::average), begun, history.mostlyBusy(), limits);
        begun = plan.begun();
        return plan;
    }
}
