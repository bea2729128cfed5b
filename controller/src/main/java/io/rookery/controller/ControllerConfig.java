package io.rookery.controller;

import java.util.Optional;

/**
 * The broker's settings that the controller acts on.
 *
 * @param uncleanLeaderElection what holds if {@code unclean.leader.election.enable} is stored neither for a topic,
 *     nor for this broker, nor for the cluster
 */
public record ControllerConfig(
        int brokerId,
        String interBrokerListener,
        Optional<String> controlPlaneListener,
        int defaultPartitions,
        int defaultReplicationFactor,
        boolean uncleanLeaderElection,
        boolean deleteTopicEnable) {}
