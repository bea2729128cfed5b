package io.rookery.api.metadata;

/** The topics that belong to the brokers' coordinators. */
public final class InternalTopics {
    public static final String OFFSETS = "__consumer_offsets";
    public static final String TRANSACTIONS = "__transaction_state";

    private InternalTopics() {}

    public static boolean contains(String topic) {
        return topic.equals(OFFSETS) || topic.equals(TRANSACTIONS);
    }
}
