package io.rookery.config;

import io.rookery.protocol.MinimumIsr;
import io.rookery.registry.topics.TopicLayout;
import io.rookery.settings.DataType;
import io.rookery.settings.ReplicationSettings;
import io.rookery.settings.SettingDescription;
import io.rookery.settings.SettingSource;
import io.rookery.settings.SettingValue;
import io.rookery.settings.TopicSettings;
import java.util.List;
import java.util.stream.Stream;

/** Describes a topic's settings to clients, with the values that depend on its replicas. */
public final class TopicDescriptions {
    /** Listed only while the controller has replicas to add to the topic. Nobody can set it. */
    public static final String PROVISIONAL_FACTOR = "rookery.provisional.replication.factor";

    private TopicDescriptions() {}

    /** If its partitions differ in their replicas, the default minimum ISR is that of the largest. */
    public static List<SettingDescription> of(TopicSettings settings, TopicLayout layout) {
        int replicas = layout.partitions().values().stream()
                .mapToInt(assignment -> assignment.origin().size())
                .max()
                .orElse(1);
        String minimum = String.valueOf(MinimumIsr.DEFAULT.forReplicas(replicas));
        return Stream.concat(
                        settings.describe().stream()
                                .map(setting -> setting.name().equals(ReplicationSettings.MIN_IN_SYNC_REPLICAS.name())
                                        ? setting.withDefault(minimum)
                                        : setting),
                        layout.provisionalFactor().stream().mapToObj(TopicDescriptions::provisionalFactor))
                .toList();
    }

    // Read-only and a default, so that tools which copy a topic's settings leave it out.
    private static SettingDescription provisionalFactor(int factor) {
        return new SettingDescription(
                new SettingValue(PROVISIONAL_FACTOR, String.valueOf(factor), SettingSource.DEFAULT),
                List.of(),
                DataType.INT,
                true,
                false,
                "The replicas that the topic has for want of brokers. It gains more as brokers join.");
    }
}
