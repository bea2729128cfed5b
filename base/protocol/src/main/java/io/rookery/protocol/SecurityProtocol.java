package io.rookery.protocol;

/** How a listener protects its connections. */
public enum SecurityProtocol {
    PLAINTEXT(0),
    SSL(1),
    SASL_PLAINTEXT(2),
    SASL_SSL(3);

    private final short id;

    SecurityProtocol(int id) {
        this.id = (short) id;
    }

    /** The number that UpdateMetadata carries. */
    public short id() {
        return id;
    }
}
