package io.rookery.api.trace;

/** What happened to a range of offsets. */
public enum RangeEvent {
    STORED(0),
    FETCHED(1),
    /** A client asked for offsets that the log no longer had. */
    FETCH_REFUSED(2),
    /** Retention or a request raised the log's start. */
    REMOVED(3),

    MEMBER_COMMIT(10),
    /** From a client that is no member, such as a consumer that assigns its own partitions. */
    OUTSIDER_COMMIT(11),
    TRANSACTION_COMMIT(12),
    /** From a tool, which has read nothing for the group. */
    RESET(13),
    OFFSET_DELETED(14),
    /** Known only from the offsets topic, which does not say who sent it. */
    REPLAYED_COMMIT(15),

    ACQUIRED(20),
    ACCEPTED(21),
    RELEASED(22),
    REJECTED(23),
    LOCK_EXPIRED(24),
    ABANDONED(25),
    EXHAUSTED(26),
    DEAD_LETTERED(27),
    /** The queue found nothing to hand out there: the records were filtered out, aborted, expired or compacted away. */
    PASSED_OVER(28),
    REMOVED_UNFINISHED(29),
    REDRIVEN(30),
    /** A tool moved the queue's start past them before they were finished. */
    QUEUE_RESET(31);

    private final int code;

    RangeEvent(int code) {
        this.code = code;
    }

    /** It is stored, so it never changes. */
    public int code() {
        return code;
    }

    /** Whether it moves a consumer group's offset. */
    public boolean isCommit() {
        return code >= MEMBER_COMMIT.code && code < ACQUIRED.code;
    }

    public boolean isOfQueue() {
        return code >= ACQUIRED.code;
    }
}
