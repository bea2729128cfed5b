package io.rookery.healing.plan;

/** A running broker. Those that name no rack share the empty one. */
public record RunningBroker(int id, String rack) {}
