package io.rookery.broker.config;

/** A resource as a request names it. */
record ConfigResourceId(byte type, String name) {
    static final byte TOPIC = 2;
    static final byte BROKER = 4;
    static final byte LOGGERS = 8;

    /** For the log. */
    @Override
    public String toString() {
        return switch (type) {
            case TOPIC -> "topic " + name;
            case LOGGERS -> "the loggers of broker " + name;
            default -> name.isEmpty() ? "the cluster" : "broker " + name;
        };
    }
}
