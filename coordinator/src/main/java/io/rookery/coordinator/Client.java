package io.rookery.coordinator;

/**
 * Who sent a request, and in which version.
 *
 * @param host as tools show it, such as {@code /10.0.0.7}
 */
public record Client(String id, String host, int version) {}
