package io.rookery.broker.takeover;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.metadata.FeatureState;
import io.rookery.api.route.ApiErrors;
import io.rookery.api.route.AuditEntry;
import io.rookery.api.route.Route;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.UpdateFeaturesRequest;
import io.rookery.protocol.message.UpdateFeaturesResponse;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.runtime.Quoting;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Serves UpdateFeatures. All of Kafka's flags stand for the one feature switch, so raising any finishes the takeover. */
public record UpdateFeaturesModule(BrokerContext context) implements BrokerModule {
    private static final byte UPGRADE = 1;

    @Override
    public List<Route> routes() {
        return List.of(Route.of(Api.UPDATE_FEATURES, UpdateFeaturesRequest.class)
                .needsOnCluster(AclOperation.ALTER, UpdateFeaturesModule::answer)
                .auditedBy((request, response) -> request.featureUpdates().stream()
                        .filter(update -> !request.validateOnly())
                        .map(update -> AuditEntry.of(
                                response.errorCode(), "feature", update.feature(), "level", update.maxVersionLevel())))
                .handledBy((caller, request) ->
                        update(request).exceptionally(ApiErrors::of).thenApply(error -> answer(request, error))));
    }

    private CompletionStage<ApiError> update(UpdateFeaturesRequest request) {
        Optional<ApiError> refusal = request.featureUpdates().stream()
                .flatMap(update -> objection(update).stream())
                .findFirst();
        if (refusal.isPresent()
                || request.featureUpdates().isEmpty()
                || context.features().areOn()) {
            return completedFuture(refusal.orElse(ApiError.NONE));
        }
        if (request.featureUpdates().stream().anyMatch(UpdateFeaturesModule::isDowngrade)) {
            return completedFuture(
                    new ApiError(
                            ErrorCode.INVALID_UPDATE_VERSION,
                            "The flags are at level 0, so this is no downgrade. An upgrade to this level finishes the takeover, which cannot be undone."));
        }
        return new TakeoverProgressReader(context.settings(), context.registry())
                .read()
                .thenCompose(progress -> {
                    if (!progress.canFinish()) {
                        return completedFuture(
                                new ApiError(
                                        ErrorCode.FEATURE_UPDATE_FAILED,
                                        "This would finish the takeover, and some brokers run Kafka or are down. 'rookery takeover status' names them."));
                    }
                    return request.validateOnly()
                            ? completedFuture(ApiError.NONE)
                            : new ClusterStore(context.registry())
                                    .turnFeaturesOn()
                                    .thenApply(on -> ApiError.NONE);
                });
    }

    private static boolean isDowngrade(UpdateFeaturesRequest.Update update) {
        return update.allowDowngrade() || update.upgradeType() != UPGRADE;
    }

    private static Optional<ApiError> objection(UpdateFeaturesRequest.Update update) {
        Short level = FeatureState.FLAGS.get(update.feature());
        if (level != null && level == update.maxVersionLevel()) {
            return Optional.empty();
        }
        return Optional.of(new ApiError(
                ErrorCode.INVALID_UPDATE_VERSION,
                level == null
                        ? "%s is a flag for KRaft clusters, or none. This cluster has %s."
                                .formatted(
                                        Quoting.quote(update.feature()), String.join(", ", FeatureState.FLAGS.keySet()))
                        : "%s has only level %d here, and cannot be lowered again."
                                .formatted(update.feature(), level)));
    }

    private static UpdateFeaturesResponse answer(UpdateFeaturesRequest request, ApiError error) {
        return new UpdateFeaturesResponse(
                0,
                error.code(),
                error.message(),
                request.featureUpdates().stream()
                        .map(update ->
                                new UpdateFeaturesResponse.Result(update.feature(), error.code(), error.message()))
                        .toList());
    }
}
