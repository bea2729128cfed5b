package io.rookery.api.metadata;

/** The topics that belong to the brokers' coordinators. */
public final class InternalTopics {
    public static final String OFFSETS = "__consumer_offsets";
    public static final String TRANSACTIONS = "__transaction_state";
    public static final String PROGRESS = "__rookery_progress";

    private InternalTopics() {}

    public static boolean contains(String topic) {
        return hasCoordinator(topic);
    }

    /** Whether a broker keeps the topic's state in memory, so that nothing else may write to it, not even a feature. */
    public static boolean hasCoordinator(String topic) {
        return topic.equals(OFFSETS) || topic.equals(TRANSACTIONS) || topic.equals(PROGRESS);
    }
}
