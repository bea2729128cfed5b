package io.rookery.config;

import io.rookery.settings.BrokerSettings;

/** Tries a change of the listeners against this machine. It reads files and binds ports, so keep it off the event loops. */
public interface ListenerCheck {
    /** Throws a {@link io.rookery.runtime.StartupException} if a listener could not be as the new settings want it. */
    void check(BrokerSettings before, BrokerSettings after);
}
