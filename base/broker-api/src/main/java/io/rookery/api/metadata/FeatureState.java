package io.rookery.api.metadata;

import io.rookery.registry.cluster.FeatureSwitch;

/** The feature switch as this broker last heard of it. Any thread may ask. */
public final class FeatureState {
    private volatile FeatureSwitch state = FeatureSwitch.OFF;

    public void follow(FeatureSwitch latest) {
        state = latest;
    }

    /** Whether the features that Kafka 3.9 could not take back are served. */
    public boolean areOn() {
        return state.enabled();
    }

    public FeatureSwitch state() {
        return state;
    }
}
