package io.rookery.config.group;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.config.ConfigResourceType;
import io.rookery.api.config.GroupSettingsInForce;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** Lets groups have settings, and keeps them in force on this broker. */
public final class GroupConfigModule implements BrokerModule {
    private final BrokerContext context;
    private final GroupSettingsCache cache;

    public GroupConfigModule(BrokerContext context) {
        this.context = context;
        cache = new GroupSettingsCache(
                context.registry(),
                context.settingsInForce(),
                context.scheduler().workers());
    }

    public GroupSettingsInForce settings() {
        return cache;
    }

    @Override
    public List<ConfigResourceType> configResourceTypes() {
        return List.of(new GroupResource.Type(context, cache));
    }

    @Override
    public CompletionStage<?> start() {
        return cache.start();
    }
}
