package io.rookery.simulator;

import static io.rookery.settings.Setting.topicFamily;
import static io.rookery.settings.ValueTypes.longs;
import static io.rookery.settings.ValueTypes.text;

import io.rookery.settings.FeatureSettings;
import io.rookery.settings.Setting;
import io.rookery.settings.TopicEffects;
import io.rookery.settings.TopicSettings;

/** The topic settings of a feature that only the scenarios have. Each member holds the topic's logs. */
public final class SampleFeatureSettings implements FeatureSettings {
    public static final Setting<String> NOTE = topicFamily("rookery.sample.NAME.note", text(), "", "Any text.");

    public static final Setting<Long> START = topicFamily(
                    "rookery.sample.NAME.start", longs(0), 0, "What a rule has found.")
            .setByBroker();

    @Override
    public TopicEffects effectsOn(TopicSettings topic) {
        return TopicEffects.NONE.withHolders(topic.members(NOTE).keySet());
    }
}
