package io.rookery.controller.context;

import java.util.Optional;
import java.util.OptionalInt;

/**
 * The broker's settings that the controller acts on.
 *
 * @param defaultReplicationFactor empty if it is not set, and follows the number of brokers
 * @param uncleanLeaderElection what holds if {@code unclean.leader.election.enable} is stored neither for a topic,
 *     nor for this broker, nor for the cluster
 * @param leaderBalance empty if leaders return to their preferred brokers only on request
 */
public record ControllerConfig(
        int brokerId,
        String interBrokerListener,
        Optional<String> controlPlaneListener,
        int defaultPartitions,
        OptionalInt defaultReplicationFactor,
        int maxPartitions,
        boolean uncleanLeaderElection,
        boolean deleteTopicEnable,
        Optional<LeaderBalance> leaderBalance) {
    /** How often to look for brokers that have lost the lead of more than the tolerated share of their partitions. */
    public record LeaderBalance(long checkIntervalMillis, int toleratedPercentage) {}
}
