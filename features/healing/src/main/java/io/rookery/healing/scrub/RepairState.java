package io.rookery.healing.scrub;

import java.util.Locale;

/** How the repair of a damaged range stands. */
public enum RepairState {
    MENDING,
    /** Something is in the way that may pass, such as a broker that is down. */
    WAITING,
    /** Every other replica has answered, and none has a copy that can be used. */
    NO_GOOD_COPY;

    /** As DescribeDamage and the command spell it. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
