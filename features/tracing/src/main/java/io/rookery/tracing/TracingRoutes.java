package io.rookery.tracing;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Access;
import io.rookery.api.route.Guard;
import io.rookery.api.route.Route;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.AuditTopicRequest;
import io.rookery.protocol.message.AuditTopicResponse;
import io.rookery.protocol.message.CollectTraceNotesRequest;
import io.rookery.protocol.message.CollectTraceNotesResponse;
import io.rookery.protocol.message.ReadTraceNotesRequest;
import io.rookery.protocol.message.ReadTraceNotesResponse;
import io.rookery.protocol.message.SearchRecordsRequest;
import io.rookery.protocol.message.TraceRecordRequest;
import io.rookery.tracing.audit.AuditHandler;
import io.rookery.tracing.gather.NoteCollector;
import io.rookery.tracing.search.SearchHandler;
import io.rookery.tracing.story.StoryHandler;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;

/** The trace's APIs. A user needs the right to read the topic, and the handlers show only groups that it may describe. */
record TracingRoutes(Supplier<TracingModule.Queries> queries, NoteCollector collector) {
    List<Route> all() {
        return List.of(
                Route.of(Api.SEARCH_RECORDS, SearchRecordsRequest.class)
                        .guardedBy(readerOf(SearchRecordsRequest::topic, SearchHandler::refuse))
                        .notAudited()
                        .handledBy((caller, request) ->
                                new SearchHandler(queries.get().context()).handle(caller, request)),
                Route.of(Api.TRACE_RECORD, TraceRecordRequest.class)
                        .guardedBy(readerOf(TraceRecordRequest::topic, StoryHandler::refuse))
                        .notAudited()
                        .handledBy((caller, request) ->
                                new StoryHandler(queries.get().context()).handle(caller, request)),
                Route.of(Api.AUDIT_TOPIC, AuditTopicRequest.class)
                        .guardedBy(TracingRoutes::authorizeAudit)
                        .notAudited()
                        .handledBy((caller, request) ->
                                new AuditHandler(queries.get().context()).handle(caller, request)),
                Route.of(Api.COLLECT_TRACE_NOTES, CollectTraceNotesRequest.class)
                        .needsOnCluster(
                                AclOperation.CLUSTER_ACTION,
                                (request, error) -> CollectTraceNotesResponse.builder()
                                        .errorCode(error.code())
                                        .build())
                        .notAudited()
                        .handledBy((caller, request) -> collect(request)),
                Route.of(Api.READ_TRACE_NOTES, ReadTraceNotesRequest.class)
                        .needsOnCluster(
                                AclOperation.CLUSTER_ACTION,
                                (request, error) -> ReadTraceNotesResponse.builder()
                                        .errorCode(error.code())
                                        .build())
                        .notAudited()
                        .handledBy((caller, request) -> queries.get().server().read(request)));
    }

    private CompletionStage<CollectTraceNotesResponse> collect(CollectTraceNotesRequest request) {
        if (!request.review()) {
            return queries.get().server().collect(request);
        }
        collector.execute(() -> request.partitions()
                .forEach(partition -> queries.get().missed().suspect(request.topicId(), partition, false)));
        return completedFuture(CollectTraceNotesResponse.DEFAULT);
    }

    private static <Q, R> Guard<Q, R> readerOf(Function<Q, String> topic, Function<ApiError, R> refusal) {
        return (access, request, handler) -> access.allows(AclOperation.READ, ResourceType.TOPIC, topic.apply(request))
                ? handler.apply(request)
                : completedFuture(refusal.apply(access.refusal(AclOperation.READ, ResourceType.TOPIC)));
    }

    private static CompletionStage<AuditTopicResponse> authorizeAudit(
            Access access,
            AuditTopicRequest request,
            Function<AuditTopicRequest, CompletionStage<AuditTopicResponse>> handler) {
        String group = request.group();
        return readerOf(AuditTopicRequest::topic, AuditHandler::refuse)
                .check(
                        access,
                        request,
                        allowed -> group == null || access.allows(AclOperation.DESCRIBE, ResourceType.GROUP, group)
                                ? handler.apply(allowed)
                                : completedFuture(AuditHandler.refuse(
                                        access.refusal(AclOperation.DESCRIBE, ResourceType.GROUP))));
    }
}
