package io.rookery.api.metadata;

/** The topics that only brokers write. */
public final class InternalTopics {
    public static final String OFFSETS = "__consumer_offsets";
    public static final String TRANSACTIONS = "__transaction_state";
    public static final String PROGRESS = "__rookery_progress";
    public static final String TRACE = "__rookery_trace";

    private InternalTopics() {}

    public static boolean contains(String topic) {
        return hasCoordinator(topic) || topic.equals(TRACE);
    }

    /** Whether a broker keeps the topic's state in memory, so that nothing else may write to it, not even a feature. */
    public static boolean hasCoordinator(String topic) {
        return topic.equals(OFFSETS) || topic.equals(TRANSACTIONS) || topic.equals(PROGRESS);
    }
}
