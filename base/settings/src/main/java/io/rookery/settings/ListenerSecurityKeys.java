package io.rookery.settings;

import io.rookery.protocol.Endpoint;
import io.rookery.protocol.SaslMechanism;
import io.rookery.protocol.SecurityProtocol;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * The texts that decide how a listener is secured, apart from its stores, which it follows while it is open.
 *
 * @param own those that are set for this listener alone, without the prefix that says so
 * @param inForce these, over the general ones
 */
public record ListenerSecurityKeys(
        SecurityProtocol protocol,
        Map<String, String> own,
        Map<String, String> inForce,
        Optional<String> interBrokerMechanism) {
    static ListenerSecurityKeys of(BrokerSettings settings, Endpoint listener) {
        Map<String, String> own = new HashMap<>();
        Map<String, String> inForce = new HashMap<>();
        Map<String, String> texts = settings.texts();
        List<Setting<?>> bearing = bearingOn(settings, listener);
        bearing.stream()
                .filter(setting -> hasGeneralForm(listener, setting))
                .forEach(setting -> inForce.put(
                        setting.name(),
                        texts.getOrDefault(
                                setting.name(), Objects.toString(setting.key().defaultText(), ""))));
        // Strongest first, since a listener's name can be spelt in several ways.
        for (SettingLayer layer : settings.layers()) {
            layer.texts()
                    .forEach((name, text) -> ListenerKey.parse(name)
                            .filter(key -> key.counts(listener.listener()) && bearing.contains(key.setting()))
                            .ifPresent(key -> own.putIfAbsent(withoutListener(key, listener), text)));
        }
        inForce.putAll(own);
        return new ListenerSecurityKeys(
                listener.protocol(),
                own,
                inForce,
                Optional.of(settings.get(LoginSettings.INTER_BROKER_MECHANISM).name())
                        .filter(used -> KeyUsage.hasLogins(listener) && settings.joinsBrokers(listener.listener())));
    }

    /** Whether a listener that was opened with the one is as the other wants it. */
    public boolean actsAs(ListenerSecurityKeys other) {
        return protocol == other.protocol
                && inForce.equals(other.inForce)
                && interBrokerMechanism.equals(other.interBrokerMechanism);
    }

    /** The texts hold passwords. */
    @Override
    public String toString() {
        return protocol + " " + inForce.keySet();
    }

    private static List<Setting<?>> bearingOn(BrokerSettings settings, Endpoint listener) {
        List<Class<?>> groups = new ArrayList<>(List.of(PluginSettings.class));
        if (KeyUsage.hasTls(listener)) {
            groups.add(TlsSettings.class);
        }
        if (KeyUsage.hasLogins(listener)) {
            groups.add(LoginSettings.class);
            if (settings.forListener(listener.listener(), LoginSettings.MECHANISMS)
                    .orElse(settings.get(LoginSettings.MECHANISMS))
                    .contains(SaslMechanism.OAUTHBEARER)) {
                groups.add(OAuthSettings.class);
            }
        }
        return groups.stream()
                .flatMap(group -> SettingCatalog.declaredIn(group).stream())
                .filter(setting -> setting.isPerListener() && !TlsSettings.namesStore(setting.name()))
                .toList();
    }

    private static boolean hasGeneralForm(Endpoint listener, Setting<?> setting) {
        return !LoginSettings.needsMechanism(setting)
                && !(setting == TlsSettings.CLIENT_AUTH && KeyUsage.hasLogins(listener));
    }

    private static String withoutListener(ListenerKey key, Endpoint listener) {
        return (key.listener() + "." + key.setting().name())
                .toLowerCase(Locale.ROOT)
                .substring(listener.listener().length() + 1);
    }
}
