package io.rookery.controller;

import java.util.Optional;
import java.util.OptionalInt;

/**
 * What a broker knows of whether the cluster has a working controller.
 *
 * @param holder the active controller, as ZooKeeper last showed it to this one
 * @param isWorking whether this broker is the controller, and has loaded and repaired the cluster's state
 * @param recentFault why this broker resigned as controller, or could not become it, within the last minute
 * @param faults how often that has happened since the start
 */
public record ControllerStatus(OptionalInt holder, boolean isWorking, Optional<String> recentFault, long faults) {}
