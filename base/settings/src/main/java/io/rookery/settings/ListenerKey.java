package io.rookery.settings;

import io.rookery.protocol.SaslMechanism;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A key in the form that holds for one listener: listener.name.NAME.KEY, with the name in lower case. */
record ListenerKey(String listener, Setting<?> setting) {
    private static final String PREFIX = "listener.name.";

    static Optional<ListenerKey> parse(String name) {
        if (!name.startsWith(PREFIX)) {
            return Optional.empty();
        }
        String rest = name.substring(PREFIX.length());
        return SettingCatalog.ALL.stream()
                .filter(setting -> setting.isPerListener() && rest.endsWith("." + setting.name()))
                .findFirst()
                .map(setting -> new ListenerKey(
                        rest.substring(0, rest.length() - setting.name().length() - 1), setting));
    }

    String name() {
        return PREFIX + listener + "." + setting.name();
    }

    SettingKey<?> key() {
        return new SettingKey<>(name(), setting.key().type(), null);
    }

    /** Whether it has an effect on that listener, perhaps as listener.name.NAME.MECHANISM.KEY. */
    boolean counts(String otherListener) {
        boolean forMechanism = Stream.of(SaslMechanism.values()).anyMatch(each -> concerns(otherListener + "." + each));
        if (LoginSettings.needsMechanism(setting)) {
            return forMechanism;
        }
        if (concerns(otherListener + "." + SaslMechanism.OAUTHBEARER)
                && SettingCatalog.declaredIn(OAuthSettings.class).contains(setting)) {
            return true;
        }
        return concerns(otherListener) || (forMechanism && setting == LoginSettings.MAX_REAUTH_MS);
    }

    boolean concerns(String otherListener) {
        return listener.toUpperCase(Locale.ROOT).equals(otherListener.toUpperCase(Locale.ROOT));
    }
}
