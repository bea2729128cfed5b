package io.rookery.replication.follower;

import io.rookery.protocol.FetchKey;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.Term;

/** A partition that a fetcher copies, for one term. Only the fetcher's loop changes it. */
final class Followed {
    private final Replica replica;
    private final Term term;
    private final Backoff backoff;

    Followed(Replica replica, Term term, long maxBackoffMillis) {
        this.replica = replica;
        this.term = term;
        this.backoff = new Backoff(maxBackoffMillis);
    }

    Replica replica() {
        return replica;
    }

    Term term() {
        return term;
    }

    Backoff backoff() {
        return backoff;
    }

    boolean hasTopicId() {
        return !replica.log().topicId().isZero();
    }

    FetchKey key(boolean byId) {
        TopicPartition id = replica.id();
        return byId
                ? new FetchKey("", replica.log().topicId(), id.partition())
                : new FetchKey(id.topic(), Uuid.ZERO, id.partition());
    }
}
