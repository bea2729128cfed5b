package io.rookery.cli.reassign;

import io.rookery.healing.balance.LoadReports;
import io.rookery.healing.plan.Traffic;
import io.rookery.protocol.TopicPartition;
import java.util.List;
import java.util.Map;

/** What a plan weighs besides the assignments and the sizes. */
record ClusterLoad(Map<TopicPartition, Traffic> traffic, LoadReports reports, List<Integer> drained) {
    static final ClusterLoad UNKNOWN = new ClusterLoad(Map.of(), LoadReports.NONE, List.of());
}
