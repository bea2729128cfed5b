package io.rookery.controller.context;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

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
        int electionBatchSize,
        boolean uncleanLeaderElection,
        boolean deleteTopicEnable,
        Optional<LeaderBalance> leaderBalance) {
    /** How often to look for brokers that have lost the lead of more than the tolerated share of their partitions. */
    public record LeaderBalance(long checkIntervalMillis, int toleratedPercentage) {
        /** Every value must be given. */
        public static Builder builder() {
            return new Builder();
        }

        /** Takes the values by name. */
        public static final class Builder {
            private @Nullable Long checkIntervalMillis;
            private @Nullable Integer toleratedPercentage;

            private Builder() {}

            public Builder checkIntervalMillis(long value) {
                checkIntervalMillis = value;
                return this;
            }

            public Builder toleratedPercentage(int value) {
                toleratedPercentage = value;
                return this;
            }

            public LeaderBalance build() {
                return new LeaderBalance(
                        requireNonNull(checkIntervalMillis, "checkIntervalMillis"),
                        requireNonNull(toleratedPercentage, "toleratedPercentage"));
            }
        }
    }

    /** Every value must be given, unless it is optional. */
    public static Builder builder() {
        return new Builder();
    }

    /** Takes the values by name. */
    public static final class Builder {
        private @Nullable Integer brokerId;
        private @Nullable String interBrokerListener;
        private Optional<String> controlPlaneListener = Optional.empty();
        private @Nullable Integer defaultPartitions;
        private OptionalInt defaultReplicationFactor = OptionalInt.empty();
        private @Nullable Integer maxPartitions;
        private @Nullable Integer electionBatchSize;
        private @Nullable Boolean uncleanLeaderElection;
        private @Nullable Boolean deleteTopicEnable;
        private Optional<LeaderBalance> leaderBalance = Optional.empty();

        private Builder() {}

        public Builder brokerId(int value) {
            brokerId = value;
            return this;
        }

        public Builder interBrokerListener(String value) {
            interBrokerListener = value;
            return this;
        }

        public Builder controlPlaneListener(Optional<String> value) {
            controlPlaneListener = value;
            return this;
        }

        public Builder defaultPartitions(int value) {
            defaultPartitions = value;
            return this;
        }

        public Builder defaultReplicationFactor(OptionalInt value) {
            defaultReplicationFactor = value;
            return this;
        }

        public Builder maxPartitions(int value) {
            maxPartitions = value;
            return this;
        }

        public Builder electionBatchSize(int value) {
            electionBatchSize = value;
            return this;
        }

        public Builder uncleanLeaderElection(boolean value) {
            uncleanLeaderElection = value;
            return this;
        }

        public Builder deleteTopicEnable(boolean value) {
            deleteTopicEnable = value;
            return this;
        }

        public Builder leaderBalance(Optional<LeaderBalance> value) {
            leaderBalance = value;
            return this;
        }

        public ControllerConfig build() {
            return new ControllerConfig(
                    requireNonNull(brokerId, "brokerId"),
                    requireNonNull(interBrokerListener, "interBrokerListener"),
                    controlPlaneListener,
                    requireNonNull(defaultPartitions, "defaultPartitions"),
                    defaultReplicationFactor,
                    requireNonNull(maxPartitions, "maxPartitions"),
                    requireNonNull(electionBatchSize, "electionBatchSize"),
                    requireNonNull(uncleanLeaderElection, "uncleanLeaderElection"),
                    requireNonNull(deleteTopicEnable, "deleteTopicEnable"),
                    leaderBalance);
        }
    }
}
