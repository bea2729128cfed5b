package io.rookery.cli.client;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Reads and changes the settings of topics, groups and brokers. */
public record ConfigCalls(AdminConnection connection) {
    public static ConfigResource topic(String name) {
        return new ConfigResource(ConfigResource.Type.TOPIC, name);
    }

    public static ConfigResource broker(int id) {
        return new ConfigResource(ConfigResource.Type.BROKER, String.valueOf(id));
    }

    public static AlterConfigOp set(String key, String value) {
        return new AlterConfigOp(new ConfigEntry(key, value), OpType.SET);
    }

    public static AlterConfigOp unset(String key) {
        return new AlterConfigOp(new ConfigEntry(key, ""), OpType.DELETE);
    }

    /** As a sentence calls it. */
    public static String nameOf(ConfigResource owner) {
        return switch (owner.type()) {
            case TOPIC -> "topic " + owner.name();
            case GROUP -> "group " + owner.name();
            case BROKER_LOGGER -> "the loggers of broker " + owner.name();
            default -> owner.isDefault() ? "the cluster" : "broker " + owner.name();
        };
    }

    public Config read(ConfigResource owner) {
        return requireNonNull(connection
                .await(connection.admin().describeConfigs(List.of(owner)).all(), reading(owner))
                .get(owner));
    }

    /** Leaves out a topic that has been deleted, and a broker that does not answer. */
    public Map<ConfigResource, Config> readAvailable(Collection<ConfigResource> owners) {
        Map<ConfigResource, Config> found = new HashMap<>();
        connection
                .admin()
                .describeConfigs(owners)
                .values()
                .forEach((owner, answer) -> connection
                        .awaitUnless(
                                owner.type() == ConfigResource.Type.TOPIC
                                        ? UnknownTopicOrPartitionException.class
                                        : TimeoutException.class,
                                answer,
                                reading(owner))
                        .ifPresent(config -> found.put(owner, config)));
        return found;
    }

    public void change(Map<ConfigResource, Collection<AlterConfigOp>> changes) {
        connection
                .admin()
                .incrementalAlterConfigs(changes)
                .values()
                .forEach((owner, answer) -> connection.await(answer, "change the settings of " + nameOf(owner)));
    }

    private static String reading(ConfigResource owner) {
        return "read the settings of " + nameOf(owner);
    }
}
