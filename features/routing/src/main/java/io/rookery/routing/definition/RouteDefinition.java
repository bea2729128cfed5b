package io.rookery.routing.definition;

import io.rookery.protocol.Uuid;
import io.rookery.settings.TopicSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * One route of a topic.
 *
 * @param filter empty for all records
 * @param delayMillis {@link #UNREADABLE_DELAY} if the stored text is no delay
 */
public record RouteDefinition(
        String name, RouteStart start, String target, String filter, long delayMillis, boolean discardsBacklog) {
    public static final long UNREADABLE_DELAY = -1;

    /** By name. Settings that no broker has given a start, because a tool wrote them to ZooKeeper, are no route. */
    public static List<RouteDefinition> allIn(TopicSettings topic) {
        Map<String, String> starts = topic.members(RouteSettings.START);
        Map<String, String> filters = topic.members(RouteSettings.WHERE);
        Map<String, Long> delays = topic.members(RouteSettings.DELAY_MS);
        Map<String, Boolean> discards = topic.members(RouteSettings.DISCARD_BACKLOG);
        List<RouteDefinition> routes = new ArrayList<>();
        topic.members(RouteSettings.TO).forEach((name, target) -> {
            boolean hasDelay = topic.overrides().containsKey(RouteSettings.DELAY_MS.keyOf(name));
            RouteStart.parse(starts.getOrDefault(name, ""))
                    .ifPresent(start -> routes.add(new RouteDefinition(
                            name,
                            start,
                            target,
                            filters.getOrDefault(name, ""),
                            delays.getOrDefault(name, hasDelay ? UNREADABLE_DELAY : 0),
                            discards.getOrDefault(name, false))));
        });
        return routes;
    }

    public Uuid id() {
        return start.routeId();
    }

    /** The name under which it holds the source's log. */
    public String holder() {
        return "route-" + id();
    }
}
