package io.rookery.replication.fetch;

import io.rookery.protocol.Uuid;

/** Hears what a consumer is answered. It is called under the session's lock, so it must be brief. */
public interface FetchListener {
    FetchListener NONE = new FetchListener() {};

    /** The answer moves the consumer from one offset to the other. */
    default void fetched(Uuid topicId, int partition, long from, long to) {}

    /** The consumer asked for an offset below the log's start. */
    default void refused(Uuid topicId, int partition, long offset, long logStartOffset) {}
}
