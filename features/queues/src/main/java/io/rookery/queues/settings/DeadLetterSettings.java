package io.rookery.queues.settings;

import static io.rookery.settings.Setting.topic;
import static io.rookery.settings.ValueTypes.flag;

import io.rookery.settings.FeatureSettings;
import io.rookery.settings.Setting;

/** What makes a topic a dead-letter topic. */
public final class DeadLetterSettings implements FeatureSettings {
    public static final Setting<Boolean> TAKES_DEAD_LETTERS = topic(
                    "errors.deadletterqueue.group.enable",
                    flag(),
                    false,
                    "Whether share groups may write their dead letters to the topic.")
            .behindFeatureSwitch()
            .unlistedUntilSet();
}
