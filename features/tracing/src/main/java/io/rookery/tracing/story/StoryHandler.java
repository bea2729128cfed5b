package io.rookery.tracing.story;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.TopicState;
import io.rookery.api.route.ApiErrors;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.TraceRecordRequest;
import io.rookery.protocol.message.TraceRecordResponse;
import io.rookery.replication.replica.Replica;
import io.rookery.tracing.query.QueryContext;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** Serves one step towards a record's story, or else the way to its leader. */
public record StoryHandler(QueryContext context) implements Handler<TraceRecordRequest, TraceRecordResponse> {
    public static TraceRecordResponse refuse(ApiError error) {
        return TraceRecordResponse.builder()
                .errorCode(error.code())
                .errorMessage(error.message())
                .build();
    }

    @Override
    public CompletionStage<TraceRecordResponse> handle(Caller caller, TraceRecordRequest request) {
        return completedFuture(request)
                .thenCompose(asked -> step(caller, asked))
                .exceptionally(failure -> refuse(ApiErrors.of(failure)));
    }

    private CompletionStage<TraceRecordResponse> step(Caller caller, TraceRecordRequest request) {
        TopicState topic = context.topic(request.topic());
        int partition = request.partitionIndex();
        TraceRecordResponse.Builder onward =
                TraceRecordResponse.builder().nextBroker(context.leaderOf(topic, partition));
        if (!context.leads(topic, partition)) {
            return completedFuture(onward.build());
        }
        Replica replica = context.led(topic, partition);
        var view = new StoryTeller.View(
                QueryContext.describable(caller, ResourceType.GROUP),
                QueryContext.describable(caller, ResourceType.TOPIC),
                context.broker().metadata().snapshot());
        return context.jobs()
                .advance(
                        request.cursor(),
                        List.of(caller.principal(), caller.host(), topic.id(), partition, request.offset()),
                        TraceRecordResponse.class,
                        pace -> caller.withRights(
                                        () -> new StoryReader(
                                                        context, topic, replica, request.offset(), view.groups(), pace)
                                                .read(),
                                        context.readers())
                                .thenCompose(facts -> caller.withRights(
                                        () -> completedFuture(new StoryTeller(facts, view).tell()), context.readers())))
                .thenApply(progress -> progress.result()
                        .orElseGet(() -> onward.cursor(progress.cursor()).build()));
    }
}
