package io.rookery.healing.loop;

import io.rookery.api.metrics.MetricSink;
import io.rookery.registry.topics.ReassignmentOwner;
import java.util.concurrent.CompletionStage;

/** One reason for the controller to reassign partitions by itself. The loop asks one policy at a time, and never two rounds at once. */
public interface HealingPolicy {
    /** What its reassignments are recorded as. */
    ReassignmentOwner owner();

    /**
     * Asked about a second after each change of the metadata or of the settings, and when a decision has said so. It gathers what it needs beyond the round's facts, and leaves the deciding to a pure function.
     */
    CompletionStage<HealingDecision> decide(HealingRound round);

    /** Called for each scrape, on any thread. */
    default void reportMetrics(MetricSink sink) {}
}
