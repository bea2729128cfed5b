package io.rookery.tracing.search;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.TopicState;
import io.rookery.api.route.ApiErrors;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.log.Log;
import io.rookery.log.TimestampedOffset;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.SearchRecordsRequest;
import io.rookery.protocol.message.SearchRecordsResponse;
import io.rookery.protocol.message.SearchRecordsResponse.Match;
import io.rookery.protocol.message.SearchRecordsResponse.Stretch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.RecordMatcher;
import io.rookery.replication.read.ReplicaRead;
import io.rookery.replication.read.TimeSearch;
import io.rookery.replication.replica.Replica;
import io.rookery.tracing.count.ReadLoop;
import io.rookery.tracing.note.OffsetSpan;
import io.rookery.tracing.query.QueryContext;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Serves one step of a search. All its state is in the request, so a client cancels it by asking no more. */
public record SearchHandler(QueryContext context) implements Handler<SearchRecordsRequest, SearchRecordsResponse> {
    private static final int READS_PER_STEP = 32;
    private static final int MILLIS_PER_STEP = 1000;
    private static final int MAX_MATCHES = 1000;
    private static final int MAX_HEADERS = 16;

    public static SearchRecordsResponse refuse(ApiError error) {
        return SearchRecordsResponse.builder()
                .errorCode(error.code())
                .errorMessage(error.message())
                .build();
    }

    @Override
    public CompletionStage<SearchRecordsResponse> handle(Caller caller, SearchRecordsRequest request) {
        return CompletableFuture.supplyAsync(() -> new Step(context, request).run(), context.readers())
                .thenCompose(step -> step)
                .exceptionally(failure -> refuse(ApiErrors.of(failure)));
    }

    private static final class Step {
        private final QueryContext context;
        private final SearchRecordsRequest request;
        private final TopicState topic;
        private final RecordMatcher matcher;
        private final List<Integer> covered;
        private final Deque<Stretch> remaining = new ArrayDeque<>();
        private final List<Match> matches = new ArrayList<>();
        private final long deadlineMillis;
        private int reads;
        private long searchedOffsets;
        private long nextOffset;

        Step(QueryContext context, SearchRecordsRequest request) {
            if (request.limit() < 1
                    || request.headers().size() > MAX_HEADERS
                    || (request.key() == null && request.headers().isEmpty())) {
                throw new ApiException(
                        ErrorCode.INVALID_REQUEST,
                        "A search needs a key or up to %d headers, and a limit of at least 1.".formatted(MAX_HEADERS));
            }
            this.context = context;
            this.request = request;
            topic = context.topic(request.topic());
            deadlineMillis = monotonicMillis() + MILLIS_PER_STEP;
            RecordMatcher all = request.key() == null ? RecordMatcher.ANY : RecordMatcher.ANY.withKey(request.key());
            for (String header : request.headers()) {
                all = all.withHeader(header);
            }
            matcher = all;
            covered = request.remaining() == null ? partitions() : List.of();
            covered.forEach(partition -> remaining.add(new Stretch(partition, -1, -1)));
            Objects.requireNonNullElse(request.remaining(), List.<SearchRecordsRequest.Stretch>of())
                    .forEach(left ->
                            remaining.add(new Stretch(left.partitionIndex(), left.nextOffset(), left.endOffset())));
        }

        CompletionStage<SearchRecordsResponse> run() {
            return ReadLoop.repeat(context.readers(), this::searchNext)
                    .thenApply(done -> new SearchRecordsResponse(
                            ErrorCode.NONE,
                            null,
                            covered,
                            topic.partitions().size(),
                            matches,
                            searchedOffsets,
                            remaining.isEmpty()
                                    ? -1
                                    : context.leaderOf(
                                            topic, remaining.element().partitionIndex()),
                            List.copyOf(remaining)));
        }

        /** By leader, so that a broker's partitions share steps. */
        private List<Integer> partitions() {
            Collection<Integer> chosen = request.partitions() != null
                    ? request.partitions()
                    : request.key() != null
                            ? KeyPartitions.of(request.key(), topic.partitions().size())
                            : topic.partitions().keySet();
            return chosen.stream()
                    .distinct()
                    .sorted(Comparator.comparingInt(partition -> context.leaderOf(topic, partition)))
                    .toList();
        }

        private CompletionStage<Boolean> searchNext() {
            if (remaining.isEmpty()
                    || !mayGoOn()
                    || !context.leads(topic, remaining.element().partitionIndex())) {
                return completedFuture(false);
            }
            Stretch stretch = remaining.remove();
            int partition = stretch.partitionIndex();
            Replica replica = context.led(topic, partition);
            Log log = replica.log();
            long end =
                    stretch.endOffset() < 0 ? log.highWatermark() : Math.min(stretch.endOffset(), log.highWatermark());
            CompletionStage<Long> asked = stretch.endOffset() >= 0 || request.sinceMs() <= 0
                    ? completedFuture(stretch.nextOffset())
                    : new TimeSearch(replica, context.readers())
                            .firstAtOrAfter(request.sinceMs())
                            .thenApply(found ->
                                    found.map(TimestampedOffset::offset).orElse(end));
            return asked.thenCompose(from -> searchIn(replica, new OffsetSpan(Math.max(from, log.startOffset()), end)));
        }

        private CompletionStage<Boolean> searchIn(Replica replica, OffsetSpan span) {
            int partition = replica.id().partition();
            long end = span.to();
            nextOffset = span.from();
            return context.walker()
                    .walk(
                            replica,
                            replica.term().epoch(),
                            span,
                            false,
                            () -> completedFuture(null),
                            read -> search(partition, read, end))
                    .thenApply(reached -> {
                        searchedOffsets += nextOffset - span.from();
                        if (nextOffset < end && !mayGoOn()) {
                            remaining.addFirst(new Stretch(partition, nextOffset, end));
                        }
                        return true;
                    });
        }

        private boolean search(int partition, ReplicaRead read, long end) {
            reads++;
            read.forEachRecord(record -> {
                if (record.offset() < end && !isFull()) {
                    nextOffset = record.offset() + 1;
                    if (matcher.matches(record) && (!request.lastHeaders() || hasLastHeaders(record))) {
                        matches.add(new Match(partition, record.offset(), record.timestamp()));
                    }
                }
            });
            nextOffset = isFull() ? nextOffset : Math.min(read.nextOffset(), end);
            return mayGoOn();
        }

        private boolean hasLastHeaders(RecordCursor record) {
            Map<String, String> last = LastHeaders.of(record);
            return request.headers().stream()
                    .map(header -> header.split("=", 2))
                    .allMatch(parts -> parts.length < 2 || parts[1].equals(last.get(parts[0])));
        }

        private boolean isFull() {
            return matches.size() >= Math.min(request.limit(), MAX_MATCHES);
        }

        private boolean mayGoOn() {
            return !isFull() && reads < READS_PER_STEP && monotonicMillis() < deadlineMillis;
        }

        private long monotonicMillis() {
            return context.broker().environment().clock().monotonicMillis();
        }
    }
}
