package io.rookery.log.repair;

import java.util.Set;

/**
 * What compaction has done to a log around a damaged range, as far as a copy of that range must agree with it.
 *
 * @param cleanedOffset below it, this log's own compaction has left each key once
 * @param touchedBelow from here on, no record is missing or has replaced another, also by a leader's compaction
 * @param openTransactions the producers that have records before the range, and no marker after them
 */
public record CompactionTraces(long cleanedOffset, long touchedBelow, Set<Long> openTransactions) {}
