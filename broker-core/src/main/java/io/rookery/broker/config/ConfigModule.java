package io.rookery.broker.config;

import io.rookery.broker.router.Router;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.settings.SettingsInForce;
import io.rookery.protocol.message.AlterConfigsRequest;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeConfigsRequest;
import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import io.rookery.registry.Registry;
import io.rookery.runtime.Scheduler;
import java.util.Optional;
import java.util.random.RandomGenerator;

/** The APIs that describe and change settings. */
public final class ConfigModule {
    private final ConfigResources resources;

    public ConfigModule(
            int brokerId,
            Registry registry,
            SettingsInForce settings,
            MetadataCache metadata,
            Optional<LogLevels> logLevels,
            ListenerCheck listenerCheck,
            RandomGenerator random) {
        resources = new ConfigResources(brokerId, registry, settings, metadata, logLevels, listenerCheck, random);
    }

    public void addTo(Router router, Scheduler scheduler) {
        // Checking a change may read a key store.
        var alter = new AlterHandlers(resources, scheduler.diskWorkers());
        router.add(
                Api.DESCRIBE_CONFIGS,
                DescribeConfigsRequest.class,
                new DescribeConfigsHandler(resources, scheduler.workers()));
        router.add(Api.ALTER_CONFIGS, AlterConfigsRequest.class, (caller, request) -> alter.replace(request));
        router.add(
                Api.INCREMENTAL_ALTER_CONFIGS,
                IncrementalAlterConfigsRequest.class,
                (caller, request) -> alter.edit(request));
    }
}
