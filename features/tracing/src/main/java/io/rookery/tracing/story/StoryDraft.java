package io.rookery.tracing.story;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.protocol.message.TraceRecordResponse.Event;
import io.rookery.protocol.message.TraceRecordResponse.Link;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The parts of a story as they are found. */
final class StoryDraft {
    /** The time of what is so now. */
    static final long NOW = -1;

    final List<Link> links = new ArrayList<>();
    final Set<String> caveats = new LinkedHashSet<>();
    private final List<Event> events = new ArrayList<>();

    void add(String kind, long millis, String group, String text) {
        add(kind, millis, millis, group, ClientIdentity.NONE, text);
    }

    void add(String kind, long millis, long untilMillis, String group, ClientIdentity client, String text) {
        String principal =
                client.equals(ClientIdentity.NONE) ? "" : client.principal().toString();
        events.add(new Event(
                kind, millis, Math.max(millis, untilMillis), group, client.clientId(), principal, client.host(), text));
    }

    /** Nothing is shown to begin before the record was stored, though a note that covers it may. */
    List<Event> inOrder(long storedMillis) {
        return events.stream()
                .map(event -> event.timeMs() == NOW || event.timeMs() >= storedMillis
                        ? event
                        : event.toBuilder()
                                .timeMs(storedMillis)
                                .untilMs(Math.max(storedMillis, event.untilMs()))
                                .build())
                .sorted(Comparator.comparingLong(event -> event.timeMs() == NOW ? Long.MAX_VALUE : event.timeMs()))
                .toList();
    }
}
