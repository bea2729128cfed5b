package io.rookery.cli.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import io.rookery.cli.console.Words;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.message.SearchRecordsResponse;
import io.rookery.protocol.message.TraceRecordRequest;
import io.rookery.protocol.message.TraceRecordResponse;
import io.rookery.protocol.message.TraceRecordResponse.Event;
import io.rookery.protocol.message.TraceRecordResponse.Link;
import io.rookery.runtime.Quoting;
import io.rookery.tracing.search.CopySearch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A record's story, and those of its copies.
 *
 * @param via the route or the queue that made it, if it was reached from its source
 */
record RecordStory(
        String topic,
        int partition,
        long offset,
        Optional<Link> via,
        TraceRecordResponse told,
        List<RecordStory> copies,
        List<String> caveats) {
    /** Reads stories, and follows their links. */
    record Reader(TraceCalls calls, Console console) {
        RecordStory read(String topic, int partition, long offset, Optional<Link> via, int depth) {
            TraceRecordResponse step = TraceRecordResponse.builder()
                    .nextBroker(TraceCalls.ANY_BROKER)
                    .build();
            do {
                if (step.cursor() != 0) {
                    console.progress("Reading the notes about offset %d of %s-%d.".formatted(offset, topic, partition));
                }
                step = calls.step(
                        step.nextBroker(),
                        new TraceRecordRequest(topic, partition, offset, step.cursor()),
                        answer -> new ApiError(answer.errorCode(), answer.errorMessage()),
                        "trace a record of topic '" + topic + "'");
            } while (step.nextBroker() >= 0);
            var story = new RecordStory(
                    topic, partition, offset, via, step, new ArrayList<>(), new ArrayList<>(step.caveats()));
            step.links().forEach(link -> follow(link, story, depth));
            return story;
        }

        private void follow(Link link, RecordStory story, int depth) {
            if (depth == CopySearch.MAX_DEPTH) {
                story.caveats.add(CopySearch.tooDeep(link));
                return;
            }
            try {
                CopySearch found = CopySearch.of(link);
                while (found.phase() != CopySearch.Phase.OVER) {
                    SearchRecordsResponse step = calls.step(
                            found.broker(),
                            found.request(),
                            answer -> new ApiError(answer.errorCode(), answer.errorMessage()),
                            "search topic '" + link.topic() + "'");
                    if (step.searchedOffsets() > 0 && step.matches().isEmpty() && step.nextBroker() >= 0) {
                        console.progress("Searching %s for a copy: %s to go."
                                .formatted(
                                        link.topic(),
                                        Words.count(step.remaining().size(), "partition")));
                    }
                    found = found.after(step);
                }
                found.caveat().ifPresent(story.caveats::add);
                found.matches()
                        .forEach(match -> story.copies.add(read(
                                link.topic(), match.partitionIndex(), match.offset(), Optional.of(link), depth + 1)));
            } catch (CommandException refused) {
                story.caveats.add(String.valueOf(refused.getMessage()));
            }
        }
    }

    Stream<RecordStory> withCopies() {
        return Stream.concat(Stream.of(this), copies.stream().flatMap(RecordStory::withCopies));
    }

    String heading() {
        String key = key().map(text -> ", key " + Quoting.quote(text)).orElse("");
        String from = via.map(link -> ", from " + CopySearch.makerOf(link)).orElse("");
        return "Topic %s, partition %d, offset %d%s%s".formatted(topic, partition, offset, key, from);
    }

    Table table() {
        var table = new Table("TIME", "WITHIN", "GROUP", "EVENT");
        for (Event event : told.events()) {
            long seconds = (event.untilMs() - event.timeMs() + 999) / 1000;
            table.add(
                    event.timeMs() < 0 ? "now" : ShownTime.exact(event.timeMs()),
                    seconds == 0 ? Optional.empty() : seconds + "s",
                    unlessEmpty(event.group()),
                    event.text());
        }
        return table;
    }

    Map<String, Object> json() {
        return Json.object(
                "topic", topic,
                "partition", partition,
                "offset", offset,
                "key", key(),
                "timestamp", millis(told.timestampMs()),
                "via", via.map(link -> Json.object("kind", link.kind(), "name", link.name())),
                "events", told.events().stream().map(RecordStory::json).toList(),
                "copies", copies.stream().map(RecordStory::json).toList(),
                "caveats", caveats);
    }

    private static Map<String, Object> json(Event event) {
        return Json.object(
                "kind", event.kind(),
                "time", millis(event.timeMs()),
                "until", millis(event.untilMs()),
                "group", unlessEmpty(event.group()),
                "client_id", unlessEmpty(event.clientId()),
                "principal", unlessEmpty(event.principal()),
                "host", unlessEmpty(event.host()),
                "text", event.text());
    }

    private Optional<String> key() {
        return Optional.ofNullable(told.key()).map(key -> new String(key.toArray(), UTF_8));
    }

    private static Optional<Long> millis(long millis) {
        return millis < 0 ? Optional.empty() : Optional.of(millis);
    }

    private static Optional<String> unlessEmpty(String text) {
        return text.isEmpty() ? Optional.empty() : Optional.of(text);
    }
}
