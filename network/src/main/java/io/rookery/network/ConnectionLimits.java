package io.rookery.network;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How many connections a transport accepts.
 *
 * @param total on all listeners together
 * @param totalCure ends the line that tells of a connection over the total
 * @param byAddress replaces perAddress for these IP addresses or host names
 * @param byListener holds besides the total
 */
public record ConnectionLimits(
        int total,
        String totalCure,
        int perAddress,
        Map<String, Integer> byAddress,
        Map<String, Integer> byListener,
        Reserve reserve,
        Rates rates) {
    public static final ConnectionLimits NONE = builder().build();

    /**
     * New connections a second.
     *
     * @param exempt the listeners that only brokers use, which the total does not cover
     * @param burstMillis for how long an unused allowance accrues, also that of an address
     */
    public record Rates(int total, Map<String, Integer> byListener, Set<String> exempt, long burstMillis) {
        static final Rates NONE = new Rates(Integer.MAX_VALUE, Map.of(), Set.of(), 10_000);
    }

    /**
     * Slots beyond the total, so that clients cannot shut out the other brokers.
     *
     * @param listeners those that brokers connect to
     * @param brokersOnly whether a request that only clients send loses its slot, as it must if they have no listener
     *     of their own
     */
    public record Reserve(int slots, Set<String> listeners, boolean brokersOnly) {
        static final Reserve NONE = new Reserve(0, Set.of(), false);

        /** Every value must be given. */
        public static Builder builder() {
            return new Builder();
        }

        /** Takes the values by name. */
        public static final class Builder {
            private @Nullable Integer slots;
            private @Nullable Set<String> listeners;
            private @Nullable Boolean brokersOnly;

            private Builder() {}

            public Builder slots(int value) {
                slots = value;
                return this;
            }

            public Builder listeners(Set<String> value) {
                listeners = value;
                return this;
            }

            public Builder brokersOnly(boolean value) {
                brokersOnly = value;
                return this;
            }

            public Reserve build() {
                return new Reserve(
                        requireNonNull(slots, "slots"),
                        requireNonNull(listeners, "listeners"),
                        requireNonNull(brokersOnly, "brokersOnly"));
            }
        }
    }

    /** Starts from no limits at all. */
    public static Builder builder() {
        return new Builder();
    }

    /** Takes the values by name. */
    public static final class Builder {
        private int total = Integer.MAX_VALUE;
        private String totalCure = "";
        private int perAddress = Integer.MAX_VALUE;
        private Map<String, Integer> byAddress = Map.of();
        private Map<String, Integer> byListener = Map.of();
        private Reserve reserve = Reserve.NONE;
        private Rates rates = Rates.NONE;

        private Builder() {}

        public Builder total(int value) {
            total = value;
            return this;
        }

        public Builder totalCure(String value) {
            totalCure = value;
            return this;
        }

        public Builder perAddress(int value) {
            perAddress = value;
            return this;
        }

        public Builder byAddress(Map<String, Integer> value) {
            byAddress = value;
            return this;
        }

        public Builder byListener(Map<String, Integer> value) {
            byListener = value;
            return this;
        }

        public Builder reserve(Reserve value) {
            reserve = value;
            return this;
        }

        public Builder rates(Rates value) {
            rates = value;
            return this;
        }

        public ConnectionLimits build() {
            return new ConnectionLimits(total, totalCure, perAddress, byAddress, byListener, reserve, rates);
        }
    }
}
