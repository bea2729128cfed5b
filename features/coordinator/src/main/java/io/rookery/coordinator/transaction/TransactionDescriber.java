package io.rookery.coordinator.transaction;

import io.rookery.api.route.ClientPatterns;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeTransactionsResponse;
import io.rookery.protocol.message.ListTransactionsRequest;
import io.rookery.protocol.message.ListTransactionsResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Answers ListTransactions and DescribeTransactions. */
final class TransactionDescriber {
    private TransactionDescriber() {}

    static Predicate<String> idFilter(ListTransactionsRequest request) {
        String pattern = request.transactionalIdPattern();
        return pattern == null || pattern.isEmpty() ? id -> true : ClientPatterns.compile(pattern)::matches;
    }

    static ListTransactionsResponse list(
            TransactionShard transactions, ListTransactionsRequest request, Predicate<String> ids) {
        Set<String> statuses = Set.copyOf(request.stateFilters());
        Set<Long> producerIds = Set.copyOf(request.producerIdFilters());
        long nowMillis = transactions.context.clock().wallMillis();
        List<ListTransactionsResponse.State> listed = new ArrayList<>();
        transactions.forEach((id, state) -> {
            if ((statuses.isEmpty() || statuses.contains(state.status().label()))
                    && (producerIds.isEmpty()
                            || producerIds.contains(state.producer().id()))
                    && (request.durationFilter() < 0 || nowMillis - state.startedMillis() > request.durationFilter())
                    && ids.test(id)) {
                listed.add(new ListTransactionsResponse.State(
                        id, state.producer().id(), state.status().label()));
            }
        });
        return new ListTransactionsResponse(0, ErrorCode.NONE, List.of(), listed);
    }

    /** A partition that another broker leads is no gap in this broker's list. */
    static ListTransactionsResponse notListed(ErrorCode error) {
        return new ListTransactionsResponse(
                0, error == ErrorCode.NOT_COORDINATOR ? ErrorCode.NONE : error, List.of(), List.of());
    }

    static ListTransactionsResponse merge(List<ListTransactionsResponse> parts, ListTransactionsRequest request) {
        List<String> known = Stream.of(TransactionStatus.values())
                .map(TransactionStatus::label)
                .toList();
        return parts.stream()
                .filter(part -> part.errorCode() != ErrorCode.NONE)
                .findFirst()
                .orElseGet(() -> new ListTransactionsResponse(
                        0,
                        ErrorCode.NONE,
                        request.stateFilters().stream()
                                .filter(label -> !known.contains(label))
                                .toList(),
                        parts.stream()
                                .flatMap(part -> part.transactionStates().stream())
                                .toList()));
    }

    static DescribeTransactionsResponse.State describe(TransactionShard transactions, String id) {
        return transactions
                .stateOf(id)
                .map(state -> new DescribeTransactionsResponse.State(
                        ErrorCode.NONE,
                        id,
                        state.status().label(),
                        state.timeoutMillis(),
                        state.startedMillis(),
                        state.producer().id(),
                        state.producer().epoch(),
                        Grouping.byTopic(
                                state.partitions(),
                                TopicPartition::topic,
                                (topic, partitions) -> new DescribeTransactionsResponse.Topic(
                                        topic,
                                        partitions.stream()
                                                .map(TopicPartition::partition)
                                                .toList()))))
                .orElseGet(() -> notDescribed(id, ErrorCode.TRANSACTIONAL_ID_NOT_FOUND));
    }

    static DescribeTransactionsResponse.State notDescribed(String id, ErrorCode error) {
        return DescribeTransactionsResponse.State.builder()
                .transactionalId(id)
                .errorCode(error)
                .build();
    }
}
