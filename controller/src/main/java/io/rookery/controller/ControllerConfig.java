package io.rookery.controller;

import java.util.Optional;

/**
 * The broker's settings that the controller acts on.
 *
 * @param uncleanLeaderElection the default for topics that do not set {@code unclean.leader.election.enable}
 */
public record ControllerConfig(
        int brokerId,
        String interBrokerListener,
        Optional<String> controlPlaneListener,
        int defaultPartitions,
        int defaultReplicationFactor,
        boolean uncleanLeaderElection,
        boolean deleteTopicEnable) {}
