package io.rookery.console.http;

import static io.rookery.settings.Setting.broker;

import io.rookery.console.route.ConsoleMode;
import io.rookery.protocol.Address;
import io.rookery.settings.FeatureSettings;
import io.rookery.settings.Listeners;
import io.rookery.settings.Setting;
import io.rookery.settings.ValueTypes;
import java.util.List;
import java.util.Optional;

/** The HTTP listener, and who may see what on it. */
public final class HttpSettings implements FeatureSettings {
    public static final Setting<Optional<Address>> LISTENER = broker(
            "rookery.http.listener",
            Listeners.ADDRESS.optional(),
            null,
            "Where the console, the metrics and the health routes are served; an empty host is every interface. By default, nowhere.");
    public static final Setting<ConsoleMode> CONSOLE = broker(
            "rookery.http.console",
            ValueTypes.oneOf(ConsoleMode.class),
            "status",
            "What the console offers: the cluster's status; also records, settings, members, disks and healing; or also changes.");
    public static final Setting<Optional<String>> ADVERTISED_URL = broker(
            "rookery.http.advertised.url",
            ValueTypes.matching("https?://\\S+", "a URL, as in https://broker-1.example.com/")
                    .optional(),
            null,
            "Where the other brokers' consoles link to this one; by default, the address of that listener.");
    public static final Setting<List<String>> ALLOWED_HOSTS = broker(
            "rookery.http.allowed.hosts",
            ValueTypes.matching("\\*|[\\w.:\\[\\]-]+", "a host's name or address, or *")
                    .list(),
            "",
            "The names that a request may call that listener, besides loopback's and its own. With none, other names are refused only on loopback, and by a console that shows records.");
    public static final Setting<OpenRoutes> OPEN = broker(
            "rookery.http.open",
            ValueTypes.oneOf(OpenRoutes.class),
            "health",
            "What a secured broker serves there without a login. Metrics and the status name topics and groups. Records and changes always need a login.");
    public static final Setting<Optional<String>> LOGIN_LISTENER = broker(
            "rookery.http.login.listener",
            ValueTypes.text().optional(),
            null,
            "The listener whose certificates and users serve for HTTPS; by default, the first that has passwords, or else client certificates.");
}
