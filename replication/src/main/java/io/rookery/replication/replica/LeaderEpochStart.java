package io.rookery.replication.replica;

/** Where the log ended, and what the monotonic clock read, when a broker began to lead. */
public record LeaderEpochStart(long offset, long millis) {}
