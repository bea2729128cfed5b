package io.rookery.routing;

import static io.rookery.settings.Setting.topic;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.longs;

import io.rookery.settings.FeatureSettings;
import io.rookery.settings.Setting;
import io.rookery.settings.TopicEffects;
import io.rookery.settings.TopicSettings;

/** The topic settings for expiry. Kafka has none of them, so they are described only where they are set. */
public final class RoutingSettings implements FeatureSettings {
    public static final Setting<Boolean> TTL_ENABLED = topic(
                    "rookery.record.ttl.enable",
                    flag(),
                    false,
                    "Whether records expire, by their header rookery-ttl-ms or by the topic's default. Consumers are not handed expired records. A compacted topic cannot have it.")
            .behindFeatureSwitch()
            .unlistedUntilSet();

    public static final Setting<Long> TTL_MS = topic(
                    "rookery.record.ttl.ms",
                    longs(1).or("-1", -1L),
                    -1,
                    "How long after the broker took it a record without that header expires; -1 for never. It needs rookery.record.ttl.enable.")
            .behindFeatureSwitch()
            .unlistedUntilSet();

    @Override
    public TopicEffects effectsOn(TopicSettings topic) {
        if (!topic.get(TTL_ENABLED) && !RouteKeys.anyIn(topic.overrides().keySet())) {
            return TopicEffects.NONE;
        }
        RecordTimes times = RecordTimes.of(topic);
        TopicEffects checked = TopicEffects.NONE.withCheck(times);
        return times.expires() ? checked.withExpiry(times) : checked;
    }
}
