package io.rookery.controller;

/** A broker's part in the controller at one moment. The elections are those of all its controller epochs. */
public record ControllerCounts(boolean isActive, int queuedEvents, long elections, long uncleanElections) {}
