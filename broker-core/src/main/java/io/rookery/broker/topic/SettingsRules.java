package io.rookery.broker.topic;

import io.rookery.api.metadata.FeatureState;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.config.TopicDescriptions;
import io.rookery.controller.topic.TopicConfigRules;
import io.rookery.protocol.message.CreateTopicsResponse;
import io.rookery.registry.topics.NewTopic;
import io.rookery.settings.SettingsInForce;
import io.rookery.settings.StoredForm;
import io.rookery.settings.TopicSettings;
import java.util.List;
import java.util.Map;

/** Tells the controller what settings a topic may have. */
public record SettingsRules(SettingsInForce broker, FeatureState features, boolean ignoresCase)
        implements TopicConfigRules {
    @Override
    public Map<String, String> validate(Map<String, String> overrides) {
        TopicSettings.validate(broker.current(), overrides);
        if (!features.areOn()) {
            TopicSettings.refuseSwitched(Map.of(), overrides);
        }
        return StoredForm.ofTopic(overrides);
    }

    @Override
    public boolean isReserved(String topic) {
        return topic.equals(InternalTopics.PROGRESS) || topic.equals(InternalTopics.TRACE);
    }

    @Override
    public List<CreateTopicsResponse.Config> describe(NewTopic topic) {
        return TopicDescriptions.of(TopicSettings.resolve(broker.current(), topic.configs()), topic.layout()).stream()
                .map(setting -> new CreateTopicsResponse.Config(
                        setting.name(),
                        setting.inForce().value(),
                        setting.readOnly(),
                        setting.inForce().source().id(),
                        false))
                .toList();
    }
}
