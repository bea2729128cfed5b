package io.rookery.console.view;

import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.scan.ShownBytes;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.message.TraceRecordRequest;
import io.rookery.protocol.message.TraceRecordResponse;
import io.rookery.runtime.Quoting;
import io.rookery.tracing.search.CopySearch;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The steps of a record's story, and of the search for its copies. The page asks for one after another. */
public final class TraceView {
    private static final int KEY_BYTES = 300;

    /** The depth counts the links that have led to the record. */
    record Asked(String topic, int partition, long offset, int depth, NextStep next) {}

    /** There are no events until there is no next step. */
    record Story(
            @Nullable NextStep next,
            @Nullable ShownBytes key,
            List<TraceRecordResponse.Event> events,
            List<CopySearch> searches,
            List<String> caveats) {}

    record Copies(
            CopySearch search,
            long searchedOffsets,
            @Nullable String caveat) {}

    private TraceView() {}

    public static ConsoleRoute route() {
        return ConsoleRoute.view(
                "trace",
                Asked.class,
                (visit, asked) -> visit.client()
                        .sendPreferring(
                                asked.next().broker(),
                                new TraceRecordRequest(
                                        asked.topic(),
                                        asked.partition(),
                                        asked.offset(),
                                        asked.next().number()),
                                0)
                        .thenApply(step -> story(step, asked.depth())));
    }

    public static ConsoleRoute copiesRoute() {
        return ConsoleRoute.view(
                "copies",
                CopySearch.class,
                (visit, search) -> visit.client()
                        .sendPreferring(search.broker(), search.request(), 0)
                        .thenApply(step -> {
                            ConsoleException.check(
                                    "search topic "
                                            + Quoting.quote(search.link().topic()),
                                    step.errorCode(),
                                    step.errorMessage());
                            CopySearch next = search.after(step);
                            return new Copies(
                                    next, step.searchedOffsets(), next.caveat().orElse(null));
                        }));
    }

    private static Story story(TraceRecordResponse step, int depth) {
        ConsoleException.check("trace the record", step.errorCode(), step.errorMessage());
        boolean goesOn = depth < CopySearch.MAX_DEPTH;
        Bytes key = step.key();
        return new Story(
                NextStep.of(step.nextBroker(), step.cursor()),
                key == null ? null : ShownBytes.of(key.asBuffer(), KEY_BYTES),
                step.events(),
                step.links().stream().filter(link -> goesOn).map(CopySearch::of).toList(),
                Stream.concat(
                                step.caveats().stream(),
                                step.links().stream().filter(link -> !goesOn).map(CopySearch::tooDeep))
                        .toList());
    }
}
