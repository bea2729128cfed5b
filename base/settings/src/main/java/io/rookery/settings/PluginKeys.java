package io.rookery.settings;

import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Tells the keys of a file that only a plug-in can know. A misspelt key of the broker's own must not pass for one. */
final class PluginKeys {

    private static final Map<Setting<Optional<String>>, NamedPlugin.Kind> KINDS = Map.of(
            PluginSettings.PRINCIPAL_BUILDER, NamedPlugin.Kind.PRINCIPAL_BUILDER,
            PluginSettings.CREATE_TOPIC_POLICY, NamedPlugin.Kind.CREATE_TOPIC_POLICY,
            PluginSettings.ALTER_CONFIG_POLICY, NamedPlugin.Kind.ALTER_CONFIG_POLICY,
            PluginSettings.QUOTA_CALLBACK, NamedPlugin.Kind.QUOTA_CALLBACK,
            LoginSettings.SERVER_HANDLER, NamedPlugin.Kind.CALLBACK_HANDLER,
            LoginSettings.LOGIN_HANDLER, NamedPlugin.Kind.CALLBACK_HANDLER,
            LoginSettings.CLIENT_HANDLER, NamedPlugin.Kind.CALLBACK_HANDLER);

    private final Set<NamedPlugin.Kind> kinds = new HashSet<>();

    /** The texts need not be checked. */
    PluginKeys(Map<String, String> file) {
        if (!Set.of("", AccessSettings.ACL_AUTHORIZER)
                .contains(file.getOrDefault(AccessSettings.AUTHORIZER.name(), ""))) {
            kinds.add(NamedPlugin.Kind.AUTHORIZER);
        }
        if (!Set.of("", PluginSettings.JMX_REPORTER)
                .contains(file.getOrDefault(PluginSettings.METRIC_REPORTERS.name(), ""))) {
            kinds.add(NamedPlugin.Kind.METRICS_REPORTER);
        }
        file.forEach((name, text) -> KINDS.forEach((setting, kind) -> {
            if (name.endsWith(setting.name())
                    && setting.key()
                            .type()
                            .read(text)
                            .flatMap(Function.identity())
                            .filter(className -> BuiltInHandler.named(className).isEmpty())
                            .isPresent()) {
                kinds.add(kind);
            }
        }));
    }

    boolean contains(String name) {
        if (kinds.isEmpty() || SettingCatalog.brokerKey(name).isPresent() || ConfigProviders.owns(name)) {
            return false;
        }
        String plain = RefusedKeys.withoutListener(name).toLowerCase(Locale.ROOT);
        if (Spelling.isCloseToAny(plain, SettingCatalog.BROKER_KEYS.keySet())) {
            return false;
        }
        if (plain.startsWith("authorizer.")) {
            return kinds.contains(NamedPlugin.Kind.AUTHORIZER);
        }
        if (IgnoredKeys.isKafkas(plain) || RefusedKeys.asksForUnsupported(name) || plain.startsWith("zookeeper.")) {
            return false;
        }
        return !RefusedKeys.covers(name)
                || Stream.of(
                                NamedPlugin.Kind.AUTHORIZER,
                                NamedPlugin.Kind.PRINCIPAL_BUILDER,
                                NamedPlugin.Kind.CALLBACK_HANDLER)
                        .anyMatch(kinds::contains);
    }
}
