package io.rookery.healing.scrub;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Access;
import io.rookery.api.route.AuditEntry;
import io.rookery.api.route.Route;
import io.rookery.log.DamagedRange;
import io.rookery.log.manager.LogManager;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeDamageRequest;
import io.rookery.protocol.message.DescribeDamageResponse;
import io.rookery.protocol.message.ScrubLogsRequest;
import io.rookery.protocol.message.ScrubLogsResponse;
import io.rookery.protocol.message.SkipDamageRequest;
import io.rookery.protocol.message.SkipDamageResponse;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What an operator may ask about damage: to look for it, to list it, and to give up what cannot be mended. */
record ScrubRoutes(LogManager logs, Scrubber scrubber, RepairQueue repairs, Executor workers) {
    List<Route> routes() {
        return List.of(
                Route.of(Api.SCRUB_LOGS, ScrubLogsRequest.class)
                        .needsOnCluster(AclOperation.ALTER, (request, error) -> refusal(error))
                        .auditedBy((request, response) -> request.scrubId() != 0
                                ? Stream.empty()
                                : Stream.of(AuditEntry.of(
                                        response.errorCode(),
                                        "topic",
                                        Objects.requireNonNullElse(request.topic(), "*"))))
                        .handledBy((caller, request) -> CompletableFuture.supplyAsync(() -> scrub(request), workers)),
                Route.of(Api.DESCRIBE_DAMAGE, DescribeDamageRequest.class)
                        .needsOnCluster(
                                AclOperation.DESCRIBE,
                                (request, error) ->
                                        new DescribeDamageResponse(error.code(), error.message(), List.of()))
                        .notAudited()
                        .handledBy((caller, request) -> completedFuture(describe(request))),
                Route.of(Api.SKIP_DAMAGE, SkipDamageRequest.class)
                        .guardedBy(ScrubRoutes::authorizeSkip)
                        .auditedBy((request, response) -> Stream.of(AuditEntry.of(
                                response.errorCode(),
                                "topic",
                                request.topic(),
                                "partition",
                                request.partition(),
                                "skipped",
                                rangesOf(request))))
                        .handledBy((caller, request) -> skip(request)));
    }

    private ScrubLogsResponse scrub(ScrubLogsRequest request) {
        try {
            long id =
                    request.scrubId() == 0 ? scrubber.request(Optional.ofNullable(request.topic())) : request.scrubId();
            return scrubber.find(id)
                    .orElseThrow(() -> new ApiException(
                            ErrorCode.INVALID_REQUEST,
                            "The broker knows of no such scrub, and may have restarted. Start another."))
                    .progress()
                    .scrubId(id)
                    .build();
        } catch (ApiException refusal) {
            return refusal(refusal.error());
        }
    }

    private DescribeDamageResponse describe(DescribeDamageRequest request) {
        return new DescribeDamageResponse(
                ErrorCode.NONE,
                null,
                repairs.describe().stream()
                        .filter(range ->
                                request.topic() == null || range.topic().equals(request.topic()))
                        .toList());
    }

    private CompletionStage<SkipDamageResponse> skip(SkipDamageRequest request) {
        var id = new TopicPartition(request.topic(), request.partition());
        if (logs.find(id).filter(log -> log.topicId().equals(request.topicId())).isEmpty()) {
            return completedFuture(
                    new SkipDamageResponse(ErrorCode.NOT_LEADER_OR_FOLLOWER, "The broker has no such log online."));
        }
        List<DamagedRange> ranges = rangesOf(request);
        Predicate<DamagedRange> isAsked =
                left -> ranges.stream().anyMatch(range -> range.from() < left.to() && left.from() < range.to());
        return repairs.skip(id, ranges).thenApply(outcome -> {
            if (outcome.lost().stream().anyMatch(isAsked)) {
                return new SkipDamageResponse(ErrorCode.REPLICA_NOT_AVAILABLE, outcome.reason());
            }
            return outcome.postponed().stream().anyMatch(isAsked)
                    ? new SkipDamageResponse(ErrorCode.REPLICA_NOT_AVAILABLE, ReplicaRepair.POSTPONED)
                    : new SkipDamageResponse(ErrorCode.NONE, null);
        });
    }

    /** It deletes records, so it needs the right that DeleteRecords does. */
    private static CompletionStage<SkipDamageResponse> authorizeSkip(
            Access access,
            SkipDamageRequest request,
            Function<SkipDamageRequest, CompletionStage<SkipDamageResponse>> handler) {
        if (access.allows(AclOperation.DELETE, ResourceType.TOPIC, request.topic())) {
            return handler.apply(request);
        }
        ApiError error = access.refusal(AclOperation.DELETE, ResourceType.TOPIC);
        return completedFuture(new SkipDamageResponse(error.code(), error.message()));
    }

    private static List<DamagedRange> rangesOf(SkipDamageRequest request) {
        return request.ranges().stream()
                .map(range -> new DamagedRange(range.fromOffset(), range.toOffset()))
                .toList();
    }

    private static ScrubLogsResponse refusal(ApiError error) {
        return ScrubLogsResponse.builder()
                .errorCode(error.code())
                .errorMessage(error.message())
                .build();
    }
}
