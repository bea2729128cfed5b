package io.rookery.queues.session;

import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.READ;
import static io.rookery.protocol.acl.ResourceType.GROUP;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Access;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Route;
import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ShareAcknowledgeRequest;
import io.rookery.protocol.message.ShareAcknowledgeResponse;
import io.rookery.protocol.message.ShareFetchRequest;
import io.rookery.protocol.message.ShareFetchResponse;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Serves ShareFetch and ShareAcknowledge. A session holds topics that its requests do not name, so its group checks those. */
public record ShareFetchRoutes(LocalShareGroups groups) {
    // A broker may not have heard of a new topic yet, so a session keeps partitions that it does not know.
    private static final int MAX_UNKNOWN_PARTITIONS = 1000;
    // Clients ask again at once.
    private static final int LONGEST_REFUSAL_MILLIS = 500;

    public List<Route> all() {
        return List.of(
                Route.of(Api.SHARE_FETCH, ShareFetchRequest.class)
                        .guardedBy(this::authorizeFetch)
                        .notAudited()
                        .handledBy(this::fetch)
                        .behindFeatureSwitch(),
                Route.of(Api.SHARE_ACKNOWLEDGE, ShareAcknowledgeRequest.class)
                        .guardedBy(this::authorizeAcknowledge)
                        .notAudited()
                        .handledBy(this::acknowledge)
                        .behindFeatureSwitch());
    }

    private CompletionStage<ShareFetchResponse> fetch(Caller caller, ShareFetchRequest fetch) {
        ShareRequest request;
        try {
            request = ShareRequest.of(caller, fetch);
        } catch (ApiException invalid) {
            return completedFuture(refuseFetch(invalid.error()));
        }
        var endOfWait = new CompletableFuture<Void>();
        caller.connection().onEndOfWait(() -> endOfWait.complete(null));
        CompletableFuture<ShareFetchResponse> answered = groups.ask(request.groupId, (group, answer) -> {
            ShareSession session = group.sessionOf(request);
            update(session, request, fetch);
            var pending = new PendingShareFetch(session, request, fetch, answer);
            session.fetch = pending;
            endOfWait.thenRunAsync(pending::endWait, group);
            group.acknowledge(request, session, pending::start);
        });
        return answered.exceptionallyCompose(failure -> refuseFetch(refusalIn(failure), fetch.maxWaitMs()));
    }

    private void update(ShareSession session, ShareRequest request, ShareFetchRequest fetch) {
        List<TopicIdPartition> forgotten = new ArrayList<>(0);
        for (var topic : fetch.forgottenTopicsData()) {
            topic.partitions().forEach(index -> forgotten.add(new TopicIdPartition(topic.topicId(), index)));
        }
        int before = session.size();
        session.update(request.named, forgotten);
        if (session.size() > Math.max(before, MAX_UNKNOWN_PARTITIONS)
                && session.size()
                        > groups.context().broker().metadata().snapshot().partitionCount() + MAX_UNKNOWN_PARTITIONS) {
            session.group.close(session);
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST,
                    "The share session has " + session.size()
                            + " partitions, far more than the cluster. Name only those that are assigned.");
        }
    }

    private CompletionStage<ShareAcknowledgeResponse> acknowledge(Caller caller, ShareAcknowledgeRequest acknowledge) {
        ShareRequest request;
        try {
            request = ShareRequest.of(caller, acknowledge);
        } catch (ApiException invalid) {
            return completedFuture(refuseAcknowledge(invalid.error()));
        }
        CompletableFuture<ShareAcknowledgeResponse> answered = groups.ask(
                request.groupId,
                (group, answer) -> group.acknowledge(
                        request,
                        group.sessionOf(request),
                        () -> answer.complete(new ShareResponses(group.context(), request)
                                .toAcknowledge(group.policy().rules().lockMillis()))));
        return answered.exceptionally(failure -> refuseAcknowledge(refusalIn(failure)));
    }

    private CompletionStage<ShareFetchResponse> authorizeFetch(
            Access access,
            ShareFetchRequest request,
            Function<ShareFetchRequest, CompletionStage<ShareFetchResponse>> handler) {
        if (!access.allows(READ, GROUP, requireNonNullElse(request.groupId(), ""))) {
            return completedFuture(refuseFetch(access.refusal(READ, GROUP)));
        }
        return handler.apply(request).thenApply(response -> {
            for (var topic : response.responses()) {
                if (topic.partitions().stream()
                        .anyMatch(partition -> partition.errorCode() == TOPIC_AUTHORIZATION_FAILED
                                || partition.acknowledgeErrorCode() == TOPIC_AUTHORIZATION_FAILED)) {
                    auditDenial(access, topic.topicId());
                }
            }
            return response;
        });
    }

    private CompletionStage<ShareAcknowledgeResponse> authorizeAcknowledge(
            Access access,
            ShareAcknowledgeRequest request,
            Function<ShareAcknowledgeRequest, CompletionStage<ShareAcknowledgeResponse>> handler) {
        if (!access.allows(READ, GROUP, requireNonNullElse(request.groupId(), ""))) {
            return completedFuture(refuseAcknowledge(access.refusal(READ, GROUP)));
        }
        return handler.apply(request).thenApply(response -> {
            for (var topic : response.responses()) {
                if (topic.partitions().stream()
                        .anyMatch(partition -> partition.errorCode() == TOPIC_AUTHORIZATION_FAILED)) {
                    auditDenial(access, topic.topicId());
                }
            }
            return response;
        });
    }

    private void auditDenial(Access access, Uuid topicId) {
        String name =
                groups.context().broker().metadata().snapshot().topicNames().getOrDefault(topicId, topicId.toString());
        access.auditor().denied(access.call(), READ, TOPIC, name);
    }

    private CompletionStage<ShareFetchResponse> refuseFetch(ApiError error, int maxWaitMillis) {
        if (error.code() != ErrorCode.SHARE_SESSION_LIMIT_REACHED || maxWaitMillis <= 0) {
            return completedFuture(refuseFetch(error));
        }
        var later = new CompletableFuture<ShareFetchResponse>();
        groups.context()
                .scheduler()
                .after(Math.min(maxWaitMillis, LONGEST_REFUSAL_MILLIS), () -> later.complete(refuseFetch(error)));
        return later;
    }

    private static ShareFetchResponse refuseFetch(ApiError error) {
        return ShareFetchResponse.builder()
                .errorCode(error.code())
                .errorMessage(error.message())
                .build();
    }

    private static ShareAcknowledgeResponse refuseAcknowledge(ApiError error) {
        return ShareAcknowledgeResponse.builder()
                .errorCode(error.code())
                .errorMessage(error.message())
                .build();
    }

    /** Any other failure is a fault, which closes the connection. */
    static ApiError refusalIn(Throwable failure) {
        if (Stages.cause(failure) instanceof ApiException refusal) {
            return refusal.error();
        }
        throw new CompletionException(Stages.cause(failure));
    }
}
