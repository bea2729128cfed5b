package io.rookery.settings;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** A running broker's settings: its file's, under those that are stored for the cluster and for itself. */
public final class SettingsInForce {
    private final List<Consumer<BrokerSettings>> listeners = new CopyOnWriteArrayList<>();
    private volatile BrokerSettings current;

    public SettingsInForce(BrokerSettings initial) {
        current = initial;
    }

    /** Any thread may ask. */
    public BrokerSettings current() {
        return current;
    }

    /** The listener is given the new settings after each change, in the control queue. One that is added late must also read {@link #current}. */
    public void onChange(Consumer<BrokerSettings> listener) {
        listeners.add(listener);
    }

    public void replace(BrokerSettings next) {
        current = next;
        listeners.forEach(listener -> listener.accept(next));
    }
}
