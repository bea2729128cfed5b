package io.rookery.console.http;

import static io.rookery.settings.Setting.broker;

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
            "Where the status page, the metrics and the health routes are served; an empty host is every interface. By default, nowhere.");
    public static final Setting<List<String>> ALLOWED_HOSTS = broker(
            "rookery.http.allowed.hosts",
            ValueTypes.matching("\\*|[\\w.:\\[\\]-]+", "a host's name or address, or *")
                    .list(),
            "",
            "The names that a request may call that listener, besides loopback's and its own. With none, only a listener on loopback refuses other names.");
    public static final Setting<OpenRoutes> OPEN = broker(
            "rookery.http.open",
            ValueTypes.oneOf(OpenRoutes.class),
            "health",
            "What a secured broker serves there without a login. Metrics and the page name topics and groups.");
    public static final Setting<Optional<String>> LOGIN_LISTENER = broker(
            "rookery.http.login.listener",
            ValueTypes.text().optional(),
            null,
            "The listener whose certificates and users serve for HTTPS; by default, the first that has passwords, or else client certificates.");
}
