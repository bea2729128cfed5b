package io.rookery.tracing.story;

import io.rookery.protocol.Bytes;
import io.rookery.protocol.message.TraceRecordResponse.Link;
import io.rookery.protocol.records.KeyPartitioner;
import io.rookery.queues.leader.DeadLetters;
import io.rookery.routing.definition.CopyHeaders;
import io.rookery.routing.definition.RouteDefinition;
import io.rookery.runtime.Quoting;
import io.rookery.tracing.note.RangeNote;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The part of a story that leads to other topics. A copy's headers name its source, so it is found by a search and not
 * by a note, and no killed broker can hide it.
 */
record CopyStory(StoryFacts facts, StoryTeller.View view, StoryDraft draft) {
    // A copy is timed by another broker's clock.
    private static final long SLACK_MILLIS = 60_000;

    void tellOrigin(long storedMillis) {
        Map<String, String> headers = facts.record().map(TracedRecord::headers).orElse(Map.of());
        tellOrigin(
                storedMillis,
                "a route's copy",
                headers.get(CopyHeaders.TOPIC),
                headers.get(CopyHeaders.PARTITION),
                headers.get(CopyHeaders.OFFSET));
        tellOrigin(
                storedMillis,
                "the dead letter",
                headers.get(DeadLetters.TOPIC_HEADER),
                headers.get(DeadLetters.PARTITION_HEADER),
                headers.get(DeadLetters.OFFSET_HEADER));
    }

    private void tellOrigin(
            long millis, String what, @Nullable String topic, @Nullable String partition, @Nullable String offset) {
        if (topic != null && (partition + "," + offset).matches("\\d{1,10},\\d{1,19}")) {
            draft.add(
                    "origin",
                    millis,
                    "",
                    "By its headers, it is %s of offset %s in partition %s of %s."
                            .formatted(what, offset, partition, Quoting.quote(topic)));
        }
    }

    void tellRoutes(long storedMillis) {
        facts.record()
                .ifPresent(record -> record.routes().forEach(routing -> tellRoute(record, routing, storedMillis)));
    }

    private void tellRoute(TracedRecord record, TracedRecord.Routing routing, long storedMillis) {
        RouteDefinition route = routing.route();
        String name = "Route %s to %s".formatted(Quoting.quote(route.name()), nameOf(route.target()));
        if (!routing.isAfterStart()) {
            draft.add("not-routed", StoryDraft.NOW, "", name + " began after it.");
        } else if (facts.isAborted()) {
            draft.add("not-routed", StoryDraft.NOW, "", name + " copies no aborted record.");
        } else if (!routing.matches()) {
            draft.add("not-routed", StoryDraft.NOW, "", name + " leaves it out, by its filter.");
        } else if (record.expiryMillis() <= routing.dueMillis()) {
            draft.add("not-routed", StoryDraft.NOW, "", name + " leaves it out, as it expires before it is due.");
        } else if (facts.isUndecided()) {
            draft.add("route-waiting", StoryDraft.NOW, "", name + " waits for its transaction.");
        } else if (routing.dueMillis() > facts.nowMillis()) {
            draft.add(
                    "route-waiting",
                    StoryDraft.NOW,
                    "",
                    "%s is to copy it at %s.".formatted(name, Instant.ofEpochMilli(routing.dueMillis())));
        } else {
            long due = Math.max(
                    Math.max(storedMillis, routing.dueMillis()),
                    facts.marker().map(StoryFacts.Ending::millis).orElse(0L));
            draft.add("route-due", due, "", name + " had it due.");
            Bytes key = record.key();
            link(
                    "route",
                    route.name(),
                    route.target(),
                    due,
                    List.of(CopyHeaders.TOPIC, CopyHeaders.PARTITION, CopyHeaders.OFFSET),
                    List.of(),
                    partitions -> key == null ? -1 : KeyPartitioner.partitionOf(key.asBuffer(), partitions));
        }
    }

    void linkDeadLetter(RangeNote note) {
        link(
                "dead-letter",
                note.group(),
                note.detail(),
                note.firstMillis(),
                List.of(DeadLetters.TOPIC_HEADER, DeadLetters.PARTITION_HEADER, DeadLetters.OFFSET_HEADER),
                List.of(DeadLetters.GROUP_HEADER + "=" + note.group()),
                partitions -> facts.partition().partition() % partitions);
    }

    String nameOf(String topic) {
        return view.topics().test(topic) ? Quoting.quote(topic) : "a topic that you may not describe";
    }

    /** The three names are those of the headers for the source's topic, partition and offset. */
    private void link(
            String kind,
            String name,
            String topic,
            long millis,
            List<String> names,
            List<String> more,
            IntUnaryOperator choice) {
        if (!view.topics().test(topic)
                || draft.links.stream()
                        .anyMatch(known -> known.kind().equals(kind)
                                && known.name().equals(name)
                                && known.topic().equals(topic))) {
            return;
        }
        List<String> headers = new ArrayList<>(List.of(
                names.get(0) + "=" + facts.partition().topic(),
                names.get(1) + "=" + facts.partition().partition(),
                names.get(2) + "=" + facts.offset()));
        headers.addAll(more);
        int partition = view.cluster()
                .topic(topic)
                .map(state -> choice.applyAsInt(state.partitions().size()))
                .orElse(-1);
        draft.links.add(new Link(kind, name, topic, headers, Math.max(0, millis - SLACK_MILLIS), partition));
    }
}
