package io.rookery.api.metadata;

import io.rookery.protocol.Address;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A live broker, and its address on each of its listeners. */
public record BrokerNode(
        int id, Map<String, Address> addresses, @Nullable String rack) {}
