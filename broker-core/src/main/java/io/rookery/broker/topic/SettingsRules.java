package io.rookery.broker.topic;

import io.rookery.broker.settings.SettingDescription;
import io.rookery.broker.settings.SettingsInForce;
import io.rookery.broker.settings.TopicSettings;
import io.rookery.controller.topic.TopicConfigRules;
import io.rookery.protocol.message.CreateTopicsResponse;
import java.util.List;
import java.util.Map;

/** Tells the controller what settings a topic may have. */
public record SettingsRules(SettingsInForce broker) implements TopicConfigRules {
    @Override
    public void validate(Map<String, String> overrides) {
        TopicSettings.validate(broker.current(), overrides);
    }

    @Override
    public List<CreateTopicsResponse.Config> describe(Map<String, String> overrides) {
        return TopicSettings.resolve(broker.current(), overrides).describe().stream()
                .map(SettingDescription::inForce)
                .map(setting -> new CreateTopicsResponse.Config(
                        setting.name(), setting.value(), false, setting.source().id(), false))
                .toList();
    }
}
