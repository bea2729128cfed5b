package io.rookery.log.cleaner;

/** What compaction has done since the broker started. The bytes are those read and written. */
public record CleanerCounts(long passes, long bytes, long uncleanableLogs) {}
