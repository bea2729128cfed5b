package io.rookery.api.metadata;

import org.jspecify.annotations.Nullable;

/** A live broker, as the clients of one listener reach it. */
public record Node(int id, String host, int port, @Nullable String rack) {}
