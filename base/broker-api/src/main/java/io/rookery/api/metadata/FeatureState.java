package io.rookery.api.metadata;

import io.rookery.protocol.message.Api;
import io.rookery.registry.cluster.FeatureSwitch;

/** The feature switch as this broker last heard of it, and the versions that depend on it. Any thread may ask. */
public final class FeatureState {
    private static final short LAST_PRODUCE_OF_KAFKA_3 = 11;
    private static final short LAST_TRANSACTIONAL_OF_KAFKA_3 = 4;

    private volatile FeatureSwitch state = FeatureSwitch.OFF;

    public void follow(FeatureSwitch latest) {
        state = latest;
    }

    /** Whether KIP-848 groups and transaction version 2 are served. */
    public boolean areOn() {
        return state.enabled();
    }

    FeatureSwitch state() {
        return state;
    }

    /** The later versions of these APIs mean transaction version 2. */
    static short maxVersion(Api api, boolean switchedOn) {
        if (switchedOn) {
            return api.maxVersion();
        }
        return switch (api) {
            case PRODUCE -> LAST_PRODUCE_OF_KAFKA_3;
            case END_TXN, TXN_OFFSET_COMMIT -> LAST_TRANSACTIONAL_OF_KAFKA_3;
            default -> api.maxVersion();
        };
    }

    /** A version that the API does not have at all passes: ApiVersions answers it, and no other gets this far. */
    boolean withholds(Api api, int version) {
        return !areOn() && api.has(version) && version > maxVersion(api, false);
    }
}
