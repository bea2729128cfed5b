package io.rookery.api.metadata;

import io.rookery.registry.cluster.FeatureSwitch;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The feature switch as this broker last heard of it. Any thread may ask. */
public final class FeatureState {
    /** What the switch turns on, in the names and levels of Kafka's flags. */
    public static final SortedMap<String, Short> FLAGS = Collections.unmodifiableSortedMap(new TreeMap<>(
            Map.of("group.version", (short) 1, "share.version", (short) 2, "transaction.version", (short) 2)));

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
