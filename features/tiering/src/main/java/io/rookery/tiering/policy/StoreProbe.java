package io.rookery.tiering.policy;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.route.Route;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ProbeRemoteStorageRequest;
import io.rookery.protocol.message.ProbeRemoteStorageResponse;
import io.rookery.runtime.Stages;
import io.rookery.runtime.Timer;
import io.rookery.tiering.layout.PartitionFolder;
import io.rookery.tiering.store.ObjectContent;
import io.rookery.tiering.store.ObjectStore;
import io.rookery.tiering.store.ObjectStoreException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * Tries each kind of request before a topic is tiered, so that a missing right shows now and not when the disks are full.
 * Every other running broker must find the object too. One of an earlier release would delete segments that are not
 * uploaded, and one with another store, or none, could not serve the remote records.
 *
 * @param store empty if this broker has none
 */
public record StoreProbe(BrokerContext context, Optional<ObjectStore> store) {
    private static final long TIMEOUT_MILLIS = 10_000;
    private static final int PEER_TIMEOUT_MILLIS = 5000;

    public Route route() {
        return Route.of(Api.PROBE_REMOTE_STORAGE, ProbeRemoteStorageRequest.class)
                .needsOnCluster(
                        AclOperation.CLUSTER_ACTION,
                        (request, error) -> new ProbeRemoteStorageResponse(error.code(), error.message()))
                .notAudited()
                .handledBy((caller, request) -> answer(request.probeId()));
    }

    /** It fails with an {@link ApiException}. */
    CompletionStage<?> run(boolean readsOnly) {
        ObjectStore bucket = store.orElseThrow(() -> invalid(hasNone()));
        CompletionStage<?> tried = bucket.list(folder(), "", 1)
                .thenCompose(listed -> readsOnly ? askOthers(Uuid.ZERO) : writeAndAsk(bucket));
        var outcome = new CompletableFuture<Void>();
        Timer timer = context.scheduler()
                .after(TIMEOUT_MILLIS, () -> outcome.completeExceptionally(invalid(unusable("It does not answer."))));
        tried.whenComplete((done, failure) -> {
            timer.cancel();
            if (failure == null) {
                outcome.complete(null);
            } else {
                outcome.completeExceptionally(
                        Stages.cause(failure) instanceof ApiException refusal ? refusal : invalid(unusable(failure)));
            }
        });
        return outcome;
    }

    private CompletionStage<Void> writeAndAsk(ObjectStore bucket) {
        Uuid id = Uuid.random(context.environment().random());
        String key = folder() + id;
        return bucket.put(key, ObjectContent.of(new byte[1]))
                .thenCompose(stored -> bucket.get(key))
                .thenCompose(read -> askOthers(id))
                .exceptionallyCompose(failure -> {
                    bucket.delete(List.of(key));
                    return failedFuture(failure);
                })
                .thenCompose(found -> bucket.delete(List.of(key)));
    }

    private CompletionStage<Void> askOthers(Uuid id) {
        ClusterSnapshot cluster = context.metadata().snapshot();
        return Stages.all(cluster.brokers().keySet().stream()
                        .filter(broker -> broker != context.brokerId())
                        .sorted()
                        .map(broker -> ask(cluster, broker, id))
                        .toList())
                .thenAccept(answers -> {});
    }

    private CompletionStage<Void> ask(ClusterSnapshot cluster, int broker, Uuid id) {
        String clientId = "broker-" + context.brokerId() + "-tiering";
        return cluster.address(broker, context.settings().interBrokerListener())
                .map(address -> context.otherBrokers()
                        .askOnce(address, clientId, PEER_TIMEOUT_MILLIS, new ProbeRemoteStorageRequest(id), 0))
                .orElseGet(() -> completedFuture(Optional.empty()))
                .thenAccept(found -> {
                    ProbeRemoteStorageResponse answer = found.orElseThrow(() -> new ApiException(
                            ErrorCode.POLICY_VIOLATION,
                            "The topic cannot be tiered now. Broker %d does not answer. If it runs an earlier release, upgrade it. Then try again."
                                    .formatted(broker)));
                    if (answer.errorCode() != ErrorCode.NONE) {
                        throw invalid(Objects.requireNonNullElse(
                                answer.errorMessage(),
                                "Broker %d has answered %s.".formatted(broker, answer.errorCode())));
                    }
                });
    }

    private CompletionStage<ProbeRemoteStorageResponse> answer(Uuid id) {
        if (store.isEmpty()) {
            return completedFuture(new ProbeRemoteStorageResponse(ErrorCode.INVALID_CONFIG, hasNone()));
        }
        CompletionStage<?> tried =
                id.isZero() ? store.get().list(folder(), "", 1) : store.get().get(folder() + id);
        return tried.handle((found, failure) -> {
            if (failure == null) {
                return new ProbeRemoteStorageResponse(ErrorCode.NONE, null);
            }
            return new ProbeRemoteStorageResponse(
                    ErrorCode.INVALID_CONFIG,
                    ObjectStoreException.isMissing(failure)
                            ? "Broker %d uses another store: it does not find an object that was just written. Give every broker the same rookery.remote.url. A folder must be a share that all of them mount."
                                    .formatted(context.brokerId())
                            : unusable(failure));
        });
    }

    private String folder() {
        return PartitionFolder.clusterPrefix(context.clusterId()) + "probes/";
    }

    private String hasNone() {
        return "Broker %d has no remote storage, which remote.storage.enable=true needs. Set remote.log.storage.system.enable and rookery.remote.url on every broker."
                .formatted(context.brokerId());
    }

    private String unusable(Throwable failure) {
        return unusable(String.valueOf(Stages.cause(failure).getMessage()));
    }

    private String unusable(String reason) {
        return "The topic cannot be tiered, since remote storage does not work for broker %d. %s Check rookery.remote.url and its credentials."
                .formatted(context.brokerId(), reason);
    }

    private static ApiException invalid(String message) {
        return new ApiException(ErrorCode.INVALID_CONFIG, message);
    }
}
