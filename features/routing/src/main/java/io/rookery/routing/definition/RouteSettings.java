package io.rookery.routing.definition;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.Setting.topicFamily;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.longs;
import static io.rookery.settings.ValueTypes.text;

import io.rookery.routing.RecordTimes;
import io.rookery.routing.RouteKeys;
import io.rookery.settings.FeatureSettings;
import io.rookery.settings.Setting;
import io.rookery.settings.TopicEffects;
import io.rookery.settings.TopicSettings;
import java.util.stream.Collectors;

/** The settings that make a topic the source of routes. */
public final class RouteSettings implements FeatureSettings {
    public static final Setting<String> TO = topicFamily(
                    "rookery.route.NAME.to",
                    text(),
                    "",
                    "The topic to which the route NAME copies this topic's committed records. A new target gets all that the route has not yet delivered.")
            .auditedWithValue()
            .behindFeatureSwitch();

    public static final Setting<String> WHERE = topicFamily(
                    "rookery.route.NAME.where",
                    text(),
                    "",
                    "The filter that a record must match to be copied; empty for all records. A change applies to the records that the route has not yet read.")
            .behindFeatureSwitch();

    public static final Setting<Long> DELAY_MS = topicFamily(
                    "rookery.route.NAME.delay.ms",
                    longs().where(
                                    millis -> millis >= 0 && millis <= RecordTimes.MAX_DELAY_MILLIS,
                                    "a whole number from 0 to " + RecordTimes.MAX_DELAY_MILLIS + " (366 days)"),
                    0,
                    "How long after the broker took it a record is copied, unless its headers name a time. A change applies to the records that the route has not yet read.")
            .behindFeatureSwitch();

    public static final Setting<Boolean> FROM_BEGINNING = topicFamily(
                    "rookery.route.NAME.from.beginning",
                    flag(),
                    false,
                    "Whether the route starts with the topic's oldest record, and not with the next one. It can be turned on only as the route is added.")
            .behindFeatureSwitch();

    public static final Setting<Boolean> DISCARD_BACKLOG = topicFamily(
                    "rookery.route.NAME.discard.backlog",
                    flag(),
                    false,
                    "Whether a request may delete records that the route still owes, delete the topic, or remove the route with them. Retention and compaction spare them either way.")
            .auditedWithValue()
            .behindFeatureSwitch();

    public static final Setting<String> START = topicFamily(
                    "rookery.route.NAME.start",
                    text(),
                    "",
                    "The route's id, and where in each partition it started. The broker sets it as the route is added.")
            .setByBroker();

    public static final Setting<Integer> DUE_RECORDS_PER_SECOND = broker(
                    "rookery.routing.due.records.per.second",
                    integers(100),
                    15_000,
                    "How fast a broker's routes together work off delayed records that are due, beyond the rate at which new ones arrive. It keeps a burst from slowing other topics.")
            .changeable();

    @Override
    public TopicEffects effectsOn(TopicSettings topic) {
        if (!RouteKeys.anyIn(topic.overrides().keySet())) {
            return TopicEffects.NONE;
        }
        return TopicEffects.NONE.withHolders(RouteDefinition.allIn(topic).stream()
                .map(RouteDefinition::holder)
                .collect(Collectors.toSet()));
    }
}
