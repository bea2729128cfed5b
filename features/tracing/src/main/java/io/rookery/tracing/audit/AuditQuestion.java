package io.rookery.tracing.audit;

import io.rookery.api.metadata.TopicState;
import java.util.function.Predicate;

/**
 * What an audit is to count.
 *
 * @param countsStored if not, it counts only for the groups, which reads less of the log
 */
public record AuditQuestion(
        TopicState topic, Predicate<String> groups, long sinceMillis, long periodMillis, boolean countsStored) {
    long periodOf(long millis) {
        return millis - Math.floorMod(millis, periodMillis);
    }
}
