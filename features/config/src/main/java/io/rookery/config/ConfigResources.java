package io.rookery.config;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.config.ConfigResource;
import io.rookery.api.config.ConfigResourceType;
import io.rookery.api.plugin.ConfigPolicy;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.settings.BrokerSettings;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Finds the resources that requests name, in the table of their types. */
record ConfigResources(BrokerContext context, List<ConfigResourceType> types, Optional<ConfigPolicy> policy) {
    /**
     * The broker's settings as ZooKeeper has them now. The notice of a change that another broker has already
     * confirmed may still be on its way, so a request cannot go by the settings in force.
     */
    CompletionStage<BrokerSettings> latestSettings() {
        var stored = new StoredBrokerSettings(new ConfigStore(context.registry()), context.brokerId());
        return context.registry()
                .catchUp()
                .thenCompose(current -> stored.read())
                // New texts may have to be decrypted, or filled in by a config provider.
                .thenCompose(texts -> {
                    BrokerSettings known = context.settings();
                    return texts.equals(known.stored())
                            ? completedFuture(known)
                            : CompletableFuture.supplyAsync(
                                    () -> known.with(texts), context.scheduler().diskWorkers());
                });
    }

    ConfigResource find(ConfigResourceId id, BrokerSettings latest) {
        return typeOf(id.type()).orElseThrow(() -> unknown(id.type())).find(id.name(), latest);
    }

    Optional<ConfigResourceType> typeOf(byte id) {
        return types.stream().filter(type -> type.id() == id).findFirst();
    }

    ResourceType aclTypeOf(byte id) {
        return typeOf(id).map(ConfigResourceType::aclType).orElse(ResourceType.CLUSTER);
    }

    private ApiException unknown(byte id) {
        List<String> choices =
                types.stream().map(type -> type.id() + " for " + type.noun()).toList();
        int last = choices.size() - 1;
        return new ApiException(
                ErrorCode.INVALID_REQUEST,
                "Resources of type %d have no settings here. Use %s or %s."
                        .formatted(id, String.join(", ", choices.subList(0, last)), choices.get(last)));
    }
}
