package io.rookery.tracing.audit;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.TopicState;
import io.rookery.api.route.ApiErrors;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.AuditTopicRequest;
import io.rookery.protocol.message.AuditTopicResponse;
import io.rookery.tracing.count.BatchCounter;
import io.rookery.tracing.note.NoteKey;
import io.rookery.tracing.query.QueryContext;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.CompletionStage;

/** Serves one step of an audit: the next partitions that this broker leads, or else the way to another. */
public record AuditHandler(QueryContext context) implements Handler<AuditTopicRequest, AuditTopicResponse> {
    public static AuditTopicResponse refuse(ApiError error) {
        return AuditTopicResponse.builder()
                .errorCode(error.code())
                .errorMessage(error.message())
                .build();
    }

    @Override
    public CompletionStage<AuditTopicResponse> handle(Caller caller, AuditTopicRequest request) {
        return completedFuture(request)
                .thenCompose(asked -> step(caller, asked))
                .exceptionally(failure -> refuse(ApiErrors.of(failure)));
    }

    private CompletionStage<AuditTopicResponse> step(Caller caller, AuditTopicRequest request) {
        if (request.periodMs() <= 0 || request.periodMs() % BatchCounter.PERIOD_MILLIS != 0) {
            throw new ApiException(ErrorCode.INVALID_REQUEST, "The period must be a multiple of ten minutes.");
        }
        TopicState topic = context.topic(request.topic());
        List<Integer> remaining = List.copyOf(new TreeSet<>(Objects.requireNonNullElse(
                request.remaining(), topic.partitions().keySet())));
        List<Integer> led = remaining.stream()
                .filter(partition -> context.leads(topic, partition))
                .toList();
        if (led.isEmpty()) {
            return completedFuture(onward(AuditTopicResponse.builder(), topic, remaining));
        }
        List<Integer> block = led.stream()
                .filter(partition -> NoteKey.of(topic.id(), partition).equals(NoteKey.of(topic.id(), led.get(0))))
                .toList();
        String only = request.group();
        long since = Math.max(0, request.sinceMs());
        var question = new AuditQuestion(
                topic,
                QueryContext.describable(caller, ResourceType.GROUP).and(group -> only == null || only.equals(group)),
                since - since % request.periodMs(),
                request.periodMs(),
                true);
        var subject = List.of(
                caller.principal(),
                caller.host(),
                topic.id(),
                block,
                Optional.ofNullable(only),
                since,
                request.periodMs());
        return context.jobs()
                .advance(
                        request.cursor(),
                        subject,
                        AuditTotals.class,
                        pace -> caller.withRights(
                                () -> new BlockAudit(context, question, block, pace).run(), context.readers()))
                .thenApply(progress -> progress.result()
                        .map(totals -> onward(
                                totals.answer(),
                                topic,
                                remaining.stream()
                                        .filter(partition -> !block.contains(partition))
                                        .toList()))
                        .orElseGet(() -> AuditTopicResponse.builder()
                                .nextBroker(context.broker().brokerId())
                                .cursor(progress.cursor())
                                .remaining(remaining)
                                .build()));
    }

    private AuditTopicResponse onward(AuditTopicResponse.Builder answer, TopicState topic, List<Integer> remaining) {
        return answer.remaining(remaining)
                .nextBroker(remaining.isEmpty() ? -1 : context.leaderOf(topic, remaining.get(0)))
                .build();
    }
}
