package io.rookery.cli.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.message.SearchRecordsRequest;
import io.rookery.protocol.message.TraceRecordRequest;
import io.rookery.protocol.message.TraceRecordResponse;
import io.rookery.protocol.message.TraceRecordResponse.Event;
import io.rookery.protocol.message.TraceRecordResponse.Link;
import io.rookery.runtime.Quoting;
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
    // Routes cannot loop, but a queue's dead letters can be routed back to it.
    private static final int MAX_DEPTH = 8;
    private static final int MAX_COPIES = 5;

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
            if (depth == MAX_DEPTH) {
                story.caveats.add(
                        "The trace ends before topic '%s', after %d topics.".formatted(link.topic(), MAX_DEPTH));
                return;
            }
            var request = SearchRecordsRequest.builder()
                    .topic(link.topic())
                    .headers(link.headers())
                    .lastHeaders(true)
                    .sinceMs(link.sinceMs())
                    // A route copies once, but a record that was redriven may have several dead letters.
                    .limit(link.kind().equals("route") ? 1 : MAX_COPIES);
            try {
                RecordSearch found = RecordSearch.run(
                        calls,
                        console,
                        request.partitions(link.partitionIndex() < 0 ? null : List.of(link.partitionIndex()))
                                .build());
                if (found.matches().isEmpty() && found.partitions().size() < found.partitionCount()) {
                    found = RecordSearch.run(
                            calls, console, request.partitions(null).build());
                }
                if (found.matches().isEmpty()) {
                    story.caveats.add(
                            "Topic '%s' has no copy from %s '%s': it is yet to be written, expired first, or has been removed."
                                    .formatted(link.topic(), maker(link), link.name()));
                }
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
        String from = via.map(link -> ", from %s '%s'".formatted(maker(link), link.name()))
                .orElse("");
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

    private static String maker(Link link) {
        return link.kind().equals("route") ? "route" : "queue";
    }

    private static Optional<Long> millis(long millis) {
        return millis < 0 ? Optional.empty() : Optional.of(millis);
    }

    private static Optional<String> unlessEmpty(String text) {
        return text.isEmpty() ? Optional.empty() : Optional.of(text);
    }
}
