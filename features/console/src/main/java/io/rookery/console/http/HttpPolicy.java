package io.rookery.console.http;

import io.rookery.console.route.ConsoleMode;
import io.rookery.protocol.ClientCertificates;
import io.rookery.protocol.SaslMechanism;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.StartupException;
import io.rookery.security.login.ListenerSettings;
import io.rookery.settings.AccessSettings;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.LoginSettings;
import io.rookery.settings.TlsSettings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Who may see what on the HTTP listener.
 *
 * @param secured whether visitors log in. If not, all is open
 * @param open what needs no login, besides the health routes
 * @param loginListener whose certificates and users it uses
 * @param hosts the names that the broker's settings give it
 */
public record HttpPolicy(
        boolean secured, OpenRoutes open, Optional<String> loginListener, ConsoleMode console, List<String> hosts) {
    /** A named listener that cannot log anybody in is a {@link StartupException}. */
    public static HttpPolicy of(BrokerSettings settings) {
        HttpPolicy policy = following(settings);
        Optional<String> named = settings.get(HttpSettings.LOGIN_LISTENER);
        if (named.isPresent() && policy.loginListener().isEmpty()) {
            throw new StartupException(
                    "%s is %s, but it must name a SASL_SSL listener with PLAIN, SCRAM or OAUTHBEARER, or an SSL listener that asks for certificates, and that has no principal builder."
                            .formatted(HttpSettings.LOGIN_LISTENER.name(), Quoting.quote(named.get())));
        }
        return policy;
    }

    /** For listeners that have changed: if the named one has gone, nobody can log in. */
    public static HttpPolicy following(BrokerSettings settings) {
        List<ListenerSettings> listeners = settings.listeners().stream()
                .map(endpoint -> new ListenerSettings(settings, endpoint))
                .toList();
        boolean secured =
                settings.get(AccessSettings.AUTHORIZER) || listeners.stream().allMatch(HttpPolicy::refusesStrangers);
        Optional<String> named = settings.get(HttpSettings.LOGIN_LISTENER);
        Optional<String> chosen = listeners.stream()
                .filter(listener -> named.map(listener.name()::equalsIgnoreCase).orElse(true))
                .filter(HttpPolicy::canAuthenticate)
                .min(Comparator.comparing(HttpPolicy::awkwardness))
                .map(ListenerSettings::name);
        List<String> hosts = new ArrayList<>(settings.get(HttpSettings.ALLOWED_HOSTS));
        settings.get(HttpSettings.LISTENER).ifPresent(address -> hosts.add(address.host()));
        settings.advertisedListeners()
                .forEach(endpoint -> hosts.add(endpoint.address().host()));
        return new HttpPolicy(
                secured,
                secured ? settings.get(HttpSettings.OPEN) : OpenRoutes.ALL,
                chosen,
                settings.get(HttpSettings.CONSOLE),
                List.copyOf(hosts));
    }

    private static boolean refusesStrangers(ListenerSettings listener) {
        return listener.hasLogins()
                || (listener.hasTls() && listener.get(TlsSettings.CLIENT_AUTH) == ClientCertificates.REQUIRED);
    }

    /** Browsers are readiest with a password, then with a certificate, and least with a token. */
    private static int awkwardness(ListenerSettings listener) {
        if (!listener.hasLogins()) {
            return 1;
        }
        return List.of(SaslMechanism.GSSAPI, SaslMechanism.OAUTHBEARER)
                        .containsAll(listener.get(LoginSettings.MECHANISMS))
                ? 2
                : 0;
    }

    private static boolean canAuthenticate(ListenerSettings listener) {
        // A principal builder could give the same login another name, and cannot be asked about a visitor.
        return listener.hasTls()
                && !listener.hasPrincipalBuilder()
                && (listener.hasLogins()
                        ? listener.get(LoginSettings.MECHANISMS).stream().anyMatch(each -> each != SaslMechanism.GSSAPI)
                        : listener.get(TlsSettings.CLIENT_AUTH) != ClientCertificates.NONE);
    }
}
