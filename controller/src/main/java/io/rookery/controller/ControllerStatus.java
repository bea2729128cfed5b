package io.rookery.controller;

import java.util.Optional;
import java.util.OptionalInt;

/**
 * What a broker knows of whether the cluster has a working controller.
 *
 * @param holder the broker in office, as ZooKeeper last showed it to this one
 * @param isWorking whether this broker is in office, and has loaded and repaired the cluster's state
 * @param recentFault why this broker gave up the office, or could not take it, within the last minute
 * @param faults how often that has happened since the start
 */
public record ControllerStatus(OptionalInt holder, boolean isWorking, Optional<String> recentFault, long faults) {}
