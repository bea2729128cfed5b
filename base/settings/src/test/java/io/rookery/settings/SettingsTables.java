package io.rookery.settings;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The tables of the manual's reference page, for every setting on the class path. */
public final class SettingsTables {
    private SettingsTables() {}

    public static String all() {
        return SettingCatalog.GROUPS.stream().map(SettingsTables::section).collect(Collectors.joining());
    }

    private static String section(Class<?> group) {
        String title =
                switch (group.getSimpleName().replace("Settings", "")) {
                    case "Access" -> "ACLs and quotas";
                    case "Http" -> "HTTP";
                    case "Tls" -> "TLS";
                    case "Login" -> "Logins";
                    case "DelegationToken" -> "Delegation tokens";
                    case "Record" -> "Records";
                    case "Retention" -> "Retention and compaction";
                    case "Group" -> "Groups";
                    case "Share" -> "Share groups";
                    case "Queue" -> "Back-off and filters";
                    case "DeadLetter" -> "Dead-letter topics";
                    case "Producer" -> "Producers";
                    case "Transaction" -> "Transactions";
                    case "Route" -> "Routes";
                    case "Routing" -> "Expiry";
                    case "Plugin" -> "Plug-ins";
                    case "NoEffect" -> "Stored for Kafka";
                    case "RemoteStorage" -> "Reaching remote storage";
                    case "TieredStorage" -> "Tiered storage";
                    default -> group.getSimpleName().replace("Settings", "");
                };
        String owner = SettingCatalog.declaredIn(group).stream().anyMatch(Setting::isPerGroup) ? "Group" : "Topic";
        return "\n## " + title + "\n\n| " + owner
                + " key | Broker key | Default | Allowed | Meaning |\n|---|---|---|---|---|\n"
                + SettingCatalog.declaredIn(group).stream()
                        .map(SettingsTables::row)
                        .collect(Collectors.joining());
    }

    private static String row(Setting<?> setting) {
        String byDefault = setting.key().defaultText() != null
                ? setting.key().defaultText()
                : setting.resolve(List.of()).text();
        return "| %s | %s | %s | %s | %s |\n"
                .formatted(
                        setting.isPerTopic() || setting.isPerGroup() ? code(setting.name()) : "",
                        setting.brokerKeys().stream()
                                .map(key -> setting.changeableKey().equals(Optional.of(key))
                                        ? "**" + code(key.name()) + "**"
                                        : code(key.name()))
                                .collect(Collectors.joining(", ")),
                        byDefault.isEmpty() ? "" : code(byDefault),
                        setting.key().type().allowed().replace("*", "`*`").replace("](", "]\\("),
                        setting.documentation()
                                + (setting.isActedOn() ? "" : " *No effect.*")
                                + (setting.differenceFromKafka().isPresent() ? " *Unlike Kafka.*" : ""));
    }

    private static String code(String text) {
        return "`" + text + "`";
    }
}
