package io.rookery.settings;

/** What clients are told that a setting's value is. */
public enum DataType {
    UNKNOWN(0),
    BOOLEAN(1),
    STRING(2),
    INT(3),
    SHORT(4),
    LONG(5),
    DOUBLE(6),
    LIST(7),
    CLASS(8),
    /** Its value is withheld. */
    PASSWORD(9);

    private final byte id;

    DataType(int id) {
        this.id = (byte) id;
    }

    /** The number that DescribeConfigs answers carry. */
    public byte id() {
        return id;
    }
}
