package io.rookery.replication.fetch;

/**
 * The broker's bounds on fetches.
 *
 * @param rackAware whether consumers are sent to a follower in their own rack
 */
public record FetchLimits(int maxResponseBytes, int maxSessions, boolean rackAware) {}
