package io.rookery.broker.settings;

import java.util.Locale;
import java.util.Optional;

/** A key in the form that holds for one listener: listener.name.NAME.KEY, with the name in lower case. */
record ListenerKey(String listener, Setting<?> setting) {
    private static final String PREFIX = "listener.name.";

    static Optional<ListenerKey> parse(String name) {
        if (!name.startsWith(PREFIX)) {
            return Optional.empty();
        }
        String rest = name.substring(PREFIX.length());
        return Catalog.ALL.stream()
                .filter(setting -> setting.isPerListener() && rest.endsWith("." + setting.name()))
                .findFirst()
                .map(setting -> new ListenerKey(
                        rest.substring(0, rest.length() - setting.name().length() - 1), setting));
    }

    String name() {
        return PREFIX + listener + "." + setting.name();
    }

    Key<?> key() {
        return new Key<>(name(), setting.key().type(), null);
    }

    boolean concerns(String otherListener) {
        return listener.toUpperCase(Locale.ROOT).equals(otherListener.toUpperCase(Locale.ROOT));
    }
}
