package io.rookery.registry.cluster;

import static java.util.Objects.requireNonNull;

import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a broker that takes a {@link EvictionLease}, and so may be evicted.
 *
 * @param answerMillis how long a process that held this broker's directory before has to prove that it lives
 * @param noticeMillis how long any accuser must leave this broker to answer a challenge
 */
public record LeaseConfig(RandomGenerator random, long answerMillis, long noticeMillis) {
    /** Every value must be given. */
    public static Builder builder() {
        return new Builder();
    }

    /** Takes the values by name. */
    public static final class Builder {
        private @Nullable RandomGenerator random;
        private @Nullable Long answerMillis;
        private @Nullable Long noticeMillis;

        private Builder() {}

        public Builder random(RandomGenerator value) {
            random = value;
            return this;
        }

        public Builder answerMillis(long value) {
            answerMillis = value;
            return this;
        }

        public Builder noticeMillis(long value) {
            noticeMillis = value;
            return this;
        }

        public LeaseConfig build() {
            return new LeaseConfig(
                    requireNonNull(random, "random"),
                    requireNonNull(answerMillis, "answerMillis"),
                    requireNonNull(noticeMillis, "noticeMillis"));
        }
    }
}
