package io.rookery.cli.config;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ConfigCalls;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.common.config.ConfigResource;

/** Settings to give values, and others to return to their defaults, all at once or not at all. */
public record SettingChanges(Map<String, String> set, List<String> unset) {
    public void apply(AdminConnection connection, ConfigResource target, Console console) {
        var settings = new ConfigCalls(connection);
        List<AlterConfigOp> operations = new ArrayList<>();
        set.forEach((key, value) -> operations.add(ConfigCalls.set(key, value)));
        unset.stream().distinct().forEach(key -> operations.add(ConfigCalls.unset(key)));
        settings.change(Map.of(target, operations));
        // The values stay out of the answer, since one may be a password.
        List<String> keys = operations.stream()
                .map(operation -> operation.configEntry().name())
                .toList();
        console.show(
                Json.object("set", set.keySet(), "unset", unset),
                "Changed %s for %s.".formatted(String.join(", ", keys), ConfigCalls.nameOf(target)));
    }
}
