package io.rookery.routing.definition;

/** The headers that a route adds after a record's own, in this order. Their values are text. */
public final class CopyHeaders {
    public static final String TOPIC = "rookery-source-topic";
    public static final String PARTITION = "rookery-source-partition";
    public static final String OFFSET = "rookery-source-offset";

    /** A copy's own timestamp is the time of its delivery, or the target's retention could delete it on arrival. */
    public static final String TIMESTAMP = "rookery-source-timestamp";

    private CopyHeaders() {}
}
