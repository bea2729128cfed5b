package io.rookery.cli.route;

import io.rookery.cli.console.Json;
import io.rookery.routing.definition.RouteSettings;
import io.rookery.routing.definition.RouteStart;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Config;

/**
 * A route as its source's settings have it, which they do even while no leader runs it.
 *
 * @param pins by partition, where it started
 */
public record ConfiguredRoute(
        String name,
        String source,
        String target,
        String filter,
        long delayMillis,
        boolean discardsBacklog,
        Map<Integer, RouteStart.Pin> pins) {
    /** By name. */
    static List<ConfiguredRoute> allIn(String source, Config config) {
        Map<String, String> settings = new TreeMap<>();
        config.entries().stream()
                .filter(entry -> entry.value() != null)
                .forEach(entry -> settings.put(entry.name(), entry.value()));
        return settings.entrySet().stream()
                .flatMap(setting -> RouteSettings.TO.memberIn(setting.getKey()).stream()
                        .map(name -> new ConfiguredRoute(
                                name,
                                source,
                                setting.getValue(),
                                settings.getOrDefault(RouteSettings.WHERE.keyOf(name), ""),
                                millisIn(settings.getOrDefault(RouteSettings.DELAY_MS.keyOf(name), "0")),
                                Boolean.parseBoolean(settings.get(RouteSettings.DISCARD_BACKLOG.keyOf(name))),
                                RouteStart.parse(settings.getOrDefault(RouteSettings.START.keyOf(name), ""))
                                        .map(RouteStart::pins)
                                        .orElse(Map.of()))))
                .toList();
    }

    long startOffset(int partition) {
        return pins.getOrDefault(partition, RouteStart.Pin.BEGINNING).offset();
    }

    Optional<String> where() {
        return Optional.of(filter).filter(text -> !text.isEmpty());
    }

    Map<String, Object> json() {
        return Json.object("name", name, "from", source, "to", target, "where", where(), "delay_ms", delayMillis);
    }

    // A tool may have written anything to ZooKeeper, which the route's trouble then says.
    private static long millisIn(String text) {
        return text.strip().matches("\\+?\\d{1,18}") ? Long.parseLong(text.strip()) : 0;
    }
}
