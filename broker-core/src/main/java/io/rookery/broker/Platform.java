package io.rookery.broker;

import io.rookery.config.LogLevels;
import io.rookery.network.Transport;
import io.rookery.registry.Registry;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Disk;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Scheduler;
import io.rookery.tiering.store.ObjectStore;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * All that a broker knows of the outside. Whoever makes it closes it, after the broker has stopped.
 *
 * @param hostName this machine's name, asked for only if a listener is advertised without a host
 * @param logLevels empty if the program around the broker does not let clients change them
 * @param objectStore empty if the broker does not tier
 */
public record Platform(
        Environment environment,
        Disk disk,
        Transport transport,
        Registry registry,
        Supplier<String> hostName,
        Optional<LogLevels> logLevels,
        Optional<ObjectStore> objectStore) {
    Clock clock() {
        return environment.clock();
    }

    Scheduler scheduler() {
        return environment.scheduler();
    }
}
