package io.rookery.settings;

/** Where the value in force comes from. */
public enum SettingSource {
    TOPIC(1),
    DYNAMIC_BROKER(2),
    DYNAMIC_CLUSTER(3),
    STATIC_BROKER(4),
    DEFAULT(5),
    LOGGER(6),
    CLIENT_METRICS(7),
    GROUP(8);

    private final byte id;

    SettingSource(int id) {
        this.id = (byte) id;
    }

    /** The number that CreateTopics and DescribeConfigs answers carry. */
    public byte id() {
        return id;
    }
}
