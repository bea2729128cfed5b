package io.rookery.cli.trace;

import io.rookery.cli.console.Console;
import io.rookery.cli.console.Words;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.message.SearchRecordsRequest;
import io.rookery.protocol.message.SearchRecordsResponse;
import io.rookery.protocol.message.SearchRecordsResponse.Match;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The outcome of a search.
 *
 * @param partitions those that it covered
 * @param isCut whether it stopped at its limit
 */
record RecordSearch(List<Match> matches, List<Integer> partitions, int partitionCount, boolean isCut) {
    static RecordSearch run(TraceCalls calls, Console console, SearchRecordsRequest first) {
        String action = "search topic '" + first.topic() + "'";
        SearchRecordsResponse opening = calls.step(TraceCalls.ANY_BROKER, first, RecordSearch::errorOf, action);
        SearchRecordsResponse step = opening;
        List<Match> matches = new ArrayList<>(step.matches());
        long searched = step.searchedOffsets();
        while (step.nextBroker() >= 0 && matches.size() < first.limit()) {
            if (searched > 0) {
                console.progress("Searching %s: %s read, %d found, %s to go."
                        .formatted(
                                first.topic(),
                                Words.count(searched, "offset"),
                                matches.size(),
                                Words.count(step.remaining().size(), "partition")));
            }
            var next = first.toBuilder()
                    .limit(first.limit() - matches.size())
                    .remaining(step.remaining().stream()
                            .map(left -> new SearchRecordsRequest.Stretch(
                                    left.partitionIndex(), left.nextOffset(), left.endOffset()))
                            .toList());
            step = calls.step(step.nextBroker(), next.build(), RecordSearch::errorOf, action);
            matches.addAll(step.matches());
            searched += step.searchedOffsets();
        }
        matches.sort(Comparator.comparingLong(Match::timestampMs));
        return new RecordSearch(
                matches,
                opening.partitions().stream().sorted().toList(),
                opening.partitionCount(),
                step.nextBroker() >= 0);
    }

    private static ApiError errorOf(SearchRecordsResponse answer) {
        return new ApiError(answer.errorCode(), answer.errorMessage());
    }
}
