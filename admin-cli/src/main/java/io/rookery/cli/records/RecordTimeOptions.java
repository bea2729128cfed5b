package io.rookery.cli.records;

import static java.util.Objects.requireNonNull;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ConfigCalls;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.DurationConverter;
import io.rookery.routing.RouteKeys;
import io.rookery.routing.RoutingSettings;
import io.rookery.routing.TimeHeader;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options by which {@code produce} gives records their own delay and expiry. Each becomes a header. */
final class RecordTimeOptions {
    @Option(
            names = "--delay",
            paramLabel = "DURATION",
            converter = DurationConverter.class,
            description = "Have the topic's routes deliver each record this long after the broker took it, as in 30m.")
    @Nullable
    Duration delay;

    @Option(
            names = "--at",
            paramLabel = "TIME",
            description =
                    "Have them deliver it at this time, as in 2026-01-31T09:00:00Z, or in milliseconds since 1970.")
    @Nullable
    String at;

    @Option(
            names = "--ttl",
            paramLabel = "DURATION",
            converter = DurationConverter.class,
            description = "Have each record expire this long after the broker took it, as in 1h.")
    @Nullable
    Duration ttl;

    /** Throws a usage error for options that cannot be right on any topic. */
    Map<String, String> headers(CommandSpec command) {
        if (delay != null && at != null) {
            throw new ParameterException(command.commandLine(), "--delay cannot go with --at");
        }
        Map<String, String> headers = new LinkedHashMap<>();
        if (delay != null) {
            headers.put(TimeHeader.DELAY.headerName(), String.valueOf(delay.toMillis()));
        }
        if (at != null) {
            long millis = TimeHeader.DELIVER_AT
                    .parse(at.strip().replace(' ', 'T'))
                    .orElseThrow(() -> new ParameterException(
                            command.commandLine(), "--at needs a time with its zone, such as 2026-01-31T09:00:00Z"));
            headers.put(TimeHeader.DELIVER_AT.headerName(), String.valueOf(millis));
        }
        if (ttl != null) {
            headers.put(TimeHeader.TTL.headerName(), String.valueOf(ttl.toMillis()));
        }
        return headers;
    }

    /** A topic without the settings would store the headers and do nothing. A writer need not be allowed to see that. */
    void requireEffectOn(String topic, AdminConnection connection) {
        if (delay == null && at == null && ttl == null) {
            return;
        }
        ConfigResource resource = ConfigCalls.topic(topic);
        connection
                .awaitUnless(
                        AuthorizationException.class,
                        requireNonNull(connection
                                .admin()
                                .describeConfigs(List.of(resource))
                                .values()
                                .get(resource)),
                        "read the settings of " + ConfigCalls.nameOf(resource))
                .ifPresent(settings -> requireEffect(topic, settings));
    }

    private void requireEffect(String topic, Config settings) {
        // A route keeps a record's headers, so the expiry may be meant for its target.
        if (RouteKeys.anyIn(settings.entries().stream().map(ConfigEntry::name).toList())) {
            return;
        }
        if (delay != null || at != null) {
            throw new CommandException(
                    "Topic '%s' has no route, so nothing would delay these records. Add one first.".formatted(topic));
        }
        ConfigEntry enabled = settings.get(RoutingSettings.TTL_ENABLED.name());
        if (enabled == null || !Boolean.parseBoolean(enabled.value())) {
            throw new CommandException("The records of topic '%s' do not expire. First set %s=true on it."
                    .formatted(topic, RoutingSettings.TTL_ENABLED.name()));
        }
    }
}
