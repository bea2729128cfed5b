package io.rookery.registry.configs;

import io.rookery.registry.ZnodePaths;

/** What a set of stored settings belongs to. The type is the name of a child of {@code /config}. */
public record ConfigEntity(String type, String name) {
    private static final String TOPICS = "topics";
    private static final String BROKERS = "brokers";

    /** The settings of every broker that has none of its own. */
    public static final ConfigEntity CLUSTER_DEFAULT = new ConfigEntity(BROKERS, "<default>");

    public static ConfigEntity topic(String name) {
        return new ConfigEntity(TOPICS, name);
    }

    public static ConfigEntity broker(int id) {
        return new ConfigEntity(BROKERS, String.valueOf(id));
    }

    public boolean isTopic() {
        return type.equals(TOPICS);
    }

    public boolean isBroker() {
        return type.equals(BROKERS);
    }

    public boolean appliesToBroker(int id) {
        return equals(CLUSTER_DEFAULT) || equals(broker(id));
    }

    String path() {
        return ZnodePaths.CONFIGS + "/" + this;
    }

    /** As a notice names it. */
    @Override
    public String toString() {
        return type + "/" + name;
    }
}
