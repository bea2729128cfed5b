package io.rookery.coordinator.transaction;

/**
 * How a request came.
 *
 * @param connection higher for one that the broker accepted later
 */
public record Origin(int version, long connection) {}
