package io.rookery.console.status;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.console.survey.ClusterQueries;
import java.util.Set;
import java.util.function.Predicate;

/**
 * In whose name a report is gathered, and what that one may see.
 *
 * @param cluster with only the topics that may be described
 * @param describesCluster whether disks, reassignments and the broker's own state may be shown
 * @param describesSettings whether a topic's minimum ISR may be given away
 * @param withheldGroups those whose offsets were refused lately. They are not asked for again, and the survey adds to
 *     them, on the lane of its queries
 */
public record SurveyScope(
        ClusterQueries queries,
        ClusterSnapshot cluster,
        boolean describesCluster,
        Predicate<String> describesSettings,
        Set<String> withheldGroups) {}
