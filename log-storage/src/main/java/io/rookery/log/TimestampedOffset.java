package io.rookery.log;

/** A record found by its time. */
public record TimestampedOffset(long timestamp, long offset, int leaderEpoch) {}
