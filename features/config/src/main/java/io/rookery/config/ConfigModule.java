package io.rookery.config;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.config.ConfigResourceType;
import io.rookery.api.config.TopicRules;
import io.rookery.api.plugin.ConfigPolicy;
import io.rookery.api.route.Route;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.registry.configs.NoticePurger;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Describes and changes settings, and puts the stored ones into force. */
public final class ConfigModule implements BrokerModule {
    private final BrokerContext context;
    private final Supplier<CompletionStage<Void>> followStoredSettings;
    private final List<ConfigResourceType> types;
    private final Optional<ConfigPolicy> policy;

    /** The types are those that features add to topics, brokers and loggers. */
    public ConfigModule(
            BrokerContext context,
            Supplier<CompletionStage<Void>> followStoredSettings,
            ListenerCheck listenerCheck,
            Optional<LogLevels> logLevels,
            TopicRules topicRules,
            Optional<ConfigPolicy> policy,
            List<ConfigResourceType> moreTypes) {
        this.context = context;
        this.policy = policy;
        this.followStoredSettings = followStoredSettings;
        types = Stream.concat(
                        Stream.of(
                                new TopicResource.Type(context.registry(), context.metadata(), topicRules),
                                new BrokerResource.Type(
                                        context.brokerId(),
                                        context.registry(),
                                        listenerCheck,
                                        context.environment().random()),
                                new LoggersResource.Type(context.brokerId(), logLevels)),
                        moreTypes.stream())
                .toList();
    }

    @Override
    public List<Route> routes() {
        return new ConfigRoutes(new ConfigResources(context, types, policy), context.scheduler()).all();
    }

    @Override
    public CompletionStage<?> start() {
        new NoticePurger(context.registry(), context.environment().clock()).start(context.scheduler());
        new StoredFormMigration(context.registry()).start();
        return followStoredSettings
                .get()
                .thenCompose(watching ->
                        new ClusterStore(context.registry()).watchFeatureSwitch(context.features()::follow));
    }
}
